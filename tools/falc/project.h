// A generated program as files.
#pragma once

#include <filesystem>
#include <string>

#include "codegen/generate.h"
#include "tools/falc/installation.h"

namespace fal {

struct Project {
  /// The name of the `.fal` file without its folder and extension.
  std::string name;
  GeneratedProgram code;
};

/// Writes the host code and the kernels, and gives the path of the file to compile.
std::filesystem::path writeSources(const Project& project, const std::filesystem::path& folder);

/// Writes the sources and a CMakeLists.txt that builds them against this installation's runtime. For an
/// FPGA, it also writes the kernels for offline compilation, and targets for the vendors'
/// compilers.
void emitProject(const Project& project, const Installation& installation,
                 const std::filesystem::path& folder, bool forFpga);

}  // namespace fal
