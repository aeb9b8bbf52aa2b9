// What a kernel can hold and compute.
#pragma once

#include "compiler/ir/stmt.h"

namespace fal::ir {

/// The values of one failure or printed line: FAL_OPERANDS in runtime/kernels/layout.h.
constexpr size_t mostMessageOperands = 8;

bool deviceHolds(const Type& type);
bool deviceComputes(const Expr& expr);
/// Whether a step can do it. A loop with no parallel one inside is left to the host, which is faster at it.
bool fitsInStep(const Stmt& stmt);

}  // namespace fal::ir
