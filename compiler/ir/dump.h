// The IR as text, for `--dump-ir`, `falc explain` and diagnostics.
#pragma once

#include <string>

#include "compiler/ir/module.h"

namespace fal::ir {

/// C's spelling of a unary or binary operator, or null.
const char* symbolOf(Op op);
/// How tightly C binds an operator; higher is tighter.
int precedenceOf(Op op);
constexpr int postfixPrecedence = 15;
constexpr int prefixPrecedence = 14;

std::string toString(UpdateOp op);
std::string toString(const Expr& expr);
/// Without the conversions, which a user seldom writes.
std::string asWritten(const Expr& expr);
std::string toString(const Module& module);

}  // namespace fal::ir
