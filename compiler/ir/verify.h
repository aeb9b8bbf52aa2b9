// Checks the promises of the IR's headers.
#pragma once

#include <string>

#include "compiler/ir/module.h"

namespace fal::ir {

/// What is wrong with the module, or an empty string.
std::string verify(const Module& module);

}  // namespace fal::ir
