// From finished IR to text.
#pragma once

#include <string>
#include <vector>

#include "codegen/text.h"
#include "compiler/ir/module.h"
#include "runtime/device/kernel_source.h"

namespace fal {

struct GeneratedProgram {
  /// C++17 with a `main`. It includes "runtime/runtime.h" and `kernelsInclude`, and links the runtime.
  std::string host;
  /// OpenCL C. The runtime supplies the skeletons that it includes.
  std::string kernels;
  /// All that the program may ask an FPGA to run.
  std::vector<rt::KernelLibrary> fpgaLibraries;
};

/// The file that the host code includes to get the kernels' text: one or more string literals.
inline constexpr const char* kernelsInclude = "kernels.inc";

GeneratedProgram generate(const ir::Module& module, const Sources& sources);

}  // namespace fal
