// The kernels that a program may need besides its own.
#pragma once

#include <set>
#include <vector>

#include "compiler/ir/module.h"
#include "stdlib/dense/programs.h"

namespace fal::codegen {

/// Those that an FPGA's binary must hold.
inline std::vector<rt::KernelLibrary> librariesFor(const ir::Module& module) {
  std::set<std::string> reals;
  for (const ir::Var& var : module.vars)
    if (var.type.isDense() && var.type.element->isFloating()) reals.insert(toString(*var.type.element));
  std::vector<rt::KernelLibrary> libraries;
  libraries.reserve(reals.size());
  for (const std::string& real : reals) libraries.push_back(rt::dense::fpgaLibrary(real));
  return libraries;
}

}  // namespace fal::codegen
