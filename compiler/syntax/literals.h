// The values of literals, and C's arithmetic on them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/ir/expr.h"

namespace fal::syntax {

/// A number in the type that C gives it; null if it is malformed or too large.
ir::Expr numberValue(std::string_view text, SourceRange range);

/// What stands between the quotes of a string or a character; nothing if an escape is unknown.
std::optional<std::string> unquote(std::string_view text);

/// An operator on signed 64-bit integers (a unary one ignores `b`); nothing where a program would stop.
std::optional<int64_t> applyOperator(ir::Op op, int64_t a, int64_t b);

}  // namespace fal::syntax
