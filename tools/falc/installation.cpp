#include "tools/falc/installation.h"

#include <llvm/Support/FileSystem.h>

#include "falc_configuration.h"
#include "tools/falc/failure.h"

namespace fal {

namespace fs = std::filesystem;

Installation findInstallation(const char* argv0, bool withMpi) {
  static char inThisExecutable;
  const fs::path self = llvm::sys::fs::getMainExecutable(argv0, &inThisExecutable);
  const fs::path prefix = self.parent_path().parent_path();
  const bool installed = fs::exists(prefix / "include/falc/runtime");
  const fs::path sources = configured::sourceFolder;
  const fs::path binaries = installed ? prefix : fs::path(configured::buildFolder);

  Installation installation;
  installation.stdlib = (installed ? prefix / "share/falc" : sources) / "stdlib";
  installation.includeFolder = installed ? prefix / "include/falc" : sources;
  installation.runtimeLibrary = binaries / "lib/libfal_runtime.a";
  if (withMpi && *configured::mpiLibraries == '\0')
    throw Failure("falc was built without MPI; install Open MPI (Debian: libopenmpi-dev) and build it again");
  if (withMpi) installation.mpiLibrary = binaries / "lib/libfal_mpi.a";
  installation.prelude = binaries / "lib/falc/prelude.h";
  installation.programFolder = binaries / "bin";
  return installation;
}

}  // namespace fal
