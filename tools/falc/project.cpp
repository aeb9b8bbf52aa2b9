#include "tools/falc/project.h"

#include <fmt/format.h>

#include <fstream>

#include "falc_configuration.h"
#include "tools/falc/failure.h"
#include "tools/falc/files.h"

namespace fal {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view signature = "# Written by falc emit.";

constexpr std::string_view settings = R"({signature}
cmake_minimum_required(VERSION 3.20)
project(fal_program LANGUAGES CXX)

set(program_name [=[{name}]=])
set(host_flags "{flags}")
set(for_fpga {fpga})
set(FALC_INCLUDE_DIR [=[{include}]=] CACHE PATH "Holds runtime/runtime.h")
set(FALC_RUNTIME_LIBRARY [=[{library}]=] CACHE FILEPATH "falc's static runtime")
set(FALC_MPI_LIBRARY [=[{mpi}]=] CACHE FILEPATH "Its transport over MPI; empty for a program without")

)";

/// `-o .` in somebody's own project must not cost them its CMakeLists.txt.
void refuseForeignFile(const fs::path& path) {
  std::ifstream file(path);
  std::string firstLine;
  if (std::getline(file, firstLine) && firstLine != signature)
    throw Failure(path.string() + " was not written by falc; choose another folder, or remove it");
}

}  // namespace

fs::path writeSources(const Project& project, const fs::path& folder) {
  fs::path host = folder / (project.name + ".cpp");
  writeFile(host, project.code.host);
  writeFile(folder / "kernels.cl", project.code.kernels);
  writeFile(folder / kernelsInclude, stringLiteral(project.code.kernels));
  return host;
}

void emitProject(const Project& project, const Installation& installation, const fs::path& folder,
                 bool forFpga) {
  const fs::path lists = folder / "CMakeLists.txt";
  refuseForeignFile(lists);
  makeFolder(folder);
  writeSources(project, folder);
  if (forFpga) writeFile(folder / "fpga_kernels.cl", rt::offlineSource(project.code.fpgaLibraries));
  const std::string head = fmt::format(
      settings, fmt::arg("signature", signature), fmt::arg("name", project.name), fmt::arg("fpga", forFpga),
      fmt::arg("flags", configured::hostFlags), fmt::arg("include", installation.includeFolder.string()),
      fmt::arg("mpi", installation.mpiLibrary.string()),
      fmt::arg("library", installation.runtimeLibrary.string()));
  writeFile(lists, head + configured::emittedProject);
}

}  // namespace fal
