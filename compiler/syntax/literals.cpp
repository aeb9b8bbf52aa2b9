#include "compiler/syntax/literals.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace fal::syntax {
namespace {

using ir::Op;
using ir::TypeKind;

ir::Expr realValue(const std::string& text, SourceRange range) {
  const bool isFloat = text.back() == 'f';
  char* end = nullptr;
  const double value = isFloat ? std::strtof(text.c_str(), &end) : std::strtod(text.c_str(), &end);
  const std::string_view suffix = end;
  if (std::isinf(value) || (!suffix.empty() && suffix != "f" && suffix != "l")) return nullptr;
  return ir::realConstant(isFloat ? TypeKind::Float : TypeKind::Double, value, range);
}

ir::Expr integerValue(const std::string& text, int base, size_t prefix, SourceRange range) {
  uint64_t value = 0;
  const auto [end, problem] = std::from_chars(text.c_str() + prefix, text.c_str() + text.size(), value, base);
  std::string suffix = end;
  const bool isUnsigned = !suffix.empty() && (suffix.front() == 'u' || suffix.back() == 'u');
  if (isUnsigned) suffix.erase(suffix.find('u'), 1);
  if (problem != std::errc() || (!suffix.empty() && suffix != "l" && suffix != "ll")) return nullptr;

  TypeKind kind = isUnsigned || value > INT64_MAX ? TypeKind::ULong : TypeKind::Long;
  if (suffix.empty() && value <= UINT32_MAX && (isUnsigned || base != 10)) kind = TypeKind::UInt;
  if (suffix.empty() && value <= INT32_MAX && !isUnsigned) kind = TypeKind::Int;
  return ir::constant(kind, static_cast<int64_t>(value), range);
}

}  // namespace

ir::Expr numberValue(std::string_view text, SourceRange range) {
  std::string lower(text);
  for (char& character : lower) character = static_cast<char>(std::tolower(character));
  const bool isHex = lower.rfind("0x", 0) == 0;
  if (lower.find_first_of(isHex ? ".p" : ".e") != std::string::npos) return realValue(lower, range);
  if (isHex) return integerValue(lower, 16, 2, range);
  if (lower.rfind("0b", 0) == 0) return integerValue(lower, 2, 2, range);
  return integerValue(lower, lower[0] == '0' ? 8 : 10, 0, range);
}

std::optional<std::string> unquote(std::string_view text) {
  constexpr std::string_view escapes = "abfnrtv\\'\"?";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"?";
  std::string result;
  const char* const end = &text.back();
  for (const char* next = text.data() + 1; next < end;) {
    if (*next++ != '\\') {
      result += next[-1];
    } else if (*next == '\n') {
      ++next;
    } else if (const size_t escape = escapes.find(*next); escape != std::string_view::npos) {
      result += meanings[escape];
      ++next;
    } else {
      const bool isHex = *next == 'x';
      unsigned char code = 0;
      const char* last = next + std::min<ptrdiff_t>(3, end - next);
      const auto [after, problem] = std::from_chars(next + (isHex ? 1 : 0), last, code, isHex ? 16 : 8);
      if (problem != std::errc()) return std::nullopt;
      result += static_cast<char>(code);
      next = after;
    }
  }
  return result;
}

std::optional<int64_t> applyOperator(Op op, int64_t a, int64_t b) {
  int64_t result = 0;
  const auto unless = [&](bool failed) { return failed ? std::nullopt : std::optional(result); };
  const bool divisible = b != 0 && (a != INT64_MIN || b != -1);
  const bool shiftable = b >= 0 && b < 63;
  switch (op) {
    case Op::Negate: return unless(__builtin_sub_overflow(0, a, &result));
    case Op::Not: return a == 0;
    case Op::Complement: return ~a;
    case Op::Add: return unless(__builtin_add_overflow(a, b, &result));
    case Op::Subtract: return unless(__builtin_sub_overflow(a, b, &result));
    case Op::Multiply: return unless(__builtin_mul_overflow(a, b, &result));
    case Op::Divide: return divisible ? std::optional(a / b) : std::nullopt;
    case Op::Remainder: return divisible ? std::optional(a % b) : std::nullopt;
    case Op::ShiftLeft: return unless(!shiftable || __builtin_mul_overflow(a, int64_t{1} << b, &result));
    case Op::ShiftRight: return shiftable ? std::optional(a >> b) : std::nullopt;
    case Op::BitAnd: return a & b;
    case Op::BitOr: return a | b;
    case Op::BitXor: return a ^ b;
    case Op::And: return a != 0 && b != 0;
    case Op::Or: return a != 0 || b != 0;
    case Op::Equal: return a == b;
    case Op::NotEqual: return a != b;
    case Op::Less: return a < b;
    case Op::LessEqual: return a <= b;
    case Op::Greater: return a > b;
    case Op::GreaterEqual: return a >= b;
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    default: return std::nullopt;
  }
}

}  // namespace fal::syntax
