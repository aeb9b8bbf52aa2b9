// Where the other parts of falc are.
#pragma once

#include <filesystem>

namespace fal {

struct Installation {
  std::filesystem::path stdlib;
  /// Holds `runtime/runtime.h`.
  std::filesystem::path includeFolder;
  std::filesystem::path runtimeLibrary;
  /// Linked before the runtime if the program is to run on ranks, and otherwise empty.
  std::filesystem::path mpiLibrary;
  /// A header that includes the runtime's, with its precompiled form beside it. It need not exist.
  std::filesystem::path prelude;
  /// Holds falc-devices, falc-graph and falc-tune.
  std::filesystem::path programFolder;
};

/// Looks beside this executable if it is installed, and otherwise in the trees that it was built from and in.
/// Throws Failure if `withMpi` asks for what was left out.
Installation findInstallation(const char* argv0, bool withMpi);

}  // namespace fal
