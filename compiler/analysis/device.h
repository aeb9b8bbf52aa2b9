// What a kernel can hold and compute.
#pragma once

#include "compiler/ir/expr.h"

namespace fal::ir {

/// The values of one failure or printed line: FAL_OPERANDS in runtime/kernels/layout.h.
constexpr size_t mostMessageOperands = 8;

bool deviceHolds(const Type& type);
bool deviceComputes(const Expr& expr);

}  // namespace fal::ir
