// What kernels need of a device beyond the least that OpenCL promises.
#pragma once

#include "codegen/vocabulary.h"
#include "compiler/ir/module.h"

namespace fal::codegen {

/// An operand of a message without its conversion from float, which a device need not be able to do.
ir::Expr unwidened(const ir::Expr& operand);

/// A comment for each feature with the first place that needs it, as the runtime's Needs reads them.
std::string printNeeds(const ir::Module& module, const Vocabulary& vocabulary);

}  // namespace fal::codegen
