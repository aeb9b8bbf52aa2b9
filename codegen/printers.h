// The two files of a generated program.
#pragma once

#include "codegen/vocabulary.h"

namespace fal::codegen {

std::string printKernels(const ir::Module& module, Vocabulary& vocabulary);
/// Comes second, since it holds the table of all checks.
std::string printHost(const ir::Module& module, Vocabulary& vocabulary);

}  // namespace fal::codegen
