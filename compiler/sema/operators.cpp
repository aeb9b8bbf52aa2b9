#include "compiler/sema/operators.h"

#include <algorithm>
#include <optional>

#include "compiler/syntax/literals.h"

namespace fal::sema {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;
using ir::TypeKind;

bool isElement(const Type& type) { return type.kind == TypeKind::Point || type.kind == TypeKind::Edge; }
bool isShift(Op op) { return op == Op::ShiftLeft || op == Op::ShiftRight; }
bool isIntegerConstant(const Expr& expr) { return expr->op == Op::Constant && expr->type.isInteger(); }

/// C's usual arithmetic conversions. TypeKind lists the promoted types by rank.
Type commonType(const Type& a, const Type& b) { return std::max(promoted(a).kind, promoted(b).kind); }

/// The type of a choice between two values.
Type eitherType(const Type& a, const Type& b) {
  if (a == b) return a.graph != nullptr ? a : b;
  return a.isScalar() && b.isScalar() ? commonType(a, b) : a;
}

/// Joins to `met` the types of the values that an expression may give.
void meet(const Expr& expr, std::optional<Type>& met) {
  if (!isOpen(expr)) {
    met = met ? eitherType(*met, expr->type) : expr->type;
    return;
  }
  for (size_t i = expr->op == Op::Select ? 1 : 0; i < expr->operands.size(); ++i)
    meet(expr->operands[i], met);
}

bool mayBeNone(const Expr& expr) {
  return isOpen(expr) &&
         (expr->text == "NONE" || std::any_of(expr->operands.begin(), expr->operands.end(), mayBeNone));
}

/// Settles `expr` in the type that it meets in itself and in `other`.
Expr settledWith(const Expr& expr, const Expr& other) {
  if (!isOpen(expr)) return expr;
  std::optional<Type> met;
  meet(expr, met);
  meet(other, met);
  return converted(met.value_or(mayBeNone(expr) ? TypeKind::Point : TypeKind::Double), expr);
}

Expr settledAs(const Type& type, const Expr& open) {
  if (!type.isScalar()) return nullptr;
  if (open->op == Op::Constant && open->text == "INF") return ir::greatest(type, open->range);
  if (open->op == Op::Constant)
    return isElement(type) || type.isSigned() ? ir::constant(type, -1, open->range) : nullptr;

  std::vector<Expr> operands = open->operands;
  for (size_t i = open->op == Op::Select ? 1 : 0; i < operands.size(); ++i) {
    operands[i] = converted(type, operands[i]);
    if (!operands[i]) return nullptr;
  }
  const Expr result = operands.size() == 1 ? unaryResult(open->op, operands[0], open->range)
                      : operands.size() == 2
                          ? binaryResult(open->op, operands[0], operands[1], open->range)
                          : selectResult(operands[0], operands[1], operands[2], open->range);
  return result ? converted(type, result) : nullptr;
}

Expr foldedReal(Op op, const Type& type, double a, double b, SourceRange range) {
  switch (op) {
    case Op::Negate: return ir::realConstant(type, -a, range);
    case Op::Add: return ir::realConstant(type, a + b, range);
    case Op::Subtract: return ir::realConstant(type, a - b, range);
    case Op::Multiply: return ir::realConstant(type, a * b, range);
    case Op::Divide: return b != 0 ? ir::realConstant(type, a / b, range) : nullptr;
    default: return nullptr;
  }
}

/// The constant that an operator gives, if it is certain; otherwise the expression itself.
Expr folded(const Expr& expr) {
  const Expr& a = expr->operands.front();
  const Expr& b = expr->operands.back();
  if (a->op != Op::Constant || b->op != Op::Constant) return expr;
  if (a->type.isFloating()) {
    const Expr result = foldedReal(expr->op, a->type, a->real, b->real, expr->range);
    return result && result->real == result->real ? result : expr;
  }
  const bool beyondLong = a->type.kind == TypeKind::ULong && (a->integer < 0 || b->integer < 0);
  int64_t right = b->integer;
  if (isShift(expr->op)) right &= a->type.kind >= TypeKind::Long ? 63 : 31;  // as at run time
  const std::optional<int64_t> value = syntax::applyOperator(expr->op, a->integer, right);
  if (!value || beyondLong) return expr;
  const Expr result = ir::constant(expr->type, *value, expr->range);
  return expr->type.isSigned() && result->integer != *value ? expr : result;
}

/// `flag == true` and its like, as the flag or its negation.
Expr comparedFlag(Op op, const Expr& flag, const Expr& other) {
  if (flag->type.kind != TypeKind::Bool || (op != Op::Equal && op != Op::NotEqual)) return nullptr;
  if (!ir::isConstant(other, 0) && !ir::isConstant(other, 1)) return nullptr;
  return ir::isConstant(other, 1) == (op == Op::Equal) ? flag : ir::negation(flag);
}

/// The one type in which an operator takes two scalars.
std::optional<Type> operandType(Op op, const Expr& left, const Expr& right) {
  const Type& a = left->type;
  const Type& b = right->type;
  if (isElement(a) && isElement(b) && a != b) return std::nullopt;
  if (ir::isComparison(op) || op == Op::Min || op == Op::Max) {
    // A constant that fits is compared as a point, so that `p != 0` stays a test of points.
    const auto fits = [](const Expr& expr) {
      return expr->op == Op::Constant && expr->type.kind == TypeKind::Int;
    };
    if (isElement(a) && a == b) return eitherType(a, b);
    if (isElement(a) && fits(right)) return a;
    if (isElement(b) && fits(left)) return b;
  }
  const bool needsIntegers = op >= Op::Remainder && op <= Op::BitXor;
  if (needsIntegers && (a.isFloating() || b.isFloating())) return std::nullopt;
  return isShift(op) ? promoted(a) : commonType(a, b);
}

}  // namespace

Expr openConstant(const std::string& name, SourceRange range) {
  return ir::makeExpr({Op::Constant, TypeKind::Void, {}, nullptr, 0, 0, name, range});
}

bool isOpen(const Expr& expr) {
  return expr->type.kind == TypeKind::Void && expr->op != Op::Zero && expr->op != Op::Argument;
}

Expr settled(const Expr& expr) { return settledWith(expr, expr); }

Expr nothing() { return ir::makeExpr(Op::Zero, TypeKind::Void, {}); }
Expr argumentList() { return ir::makeExpr(Op::Argument, TypeKind::Void, {}); }
bool isArgumentList(const Expr& expr) { return expr->op == Op::Argument && expr->operands.empty(); }

std::string describe(const Expr& expr) {
  if (isOpen(expr)) return mayBeNone(expr) ? "NONE" : "INF";
  return isArgumentList(expr) ? "char*[]" : toString(expr->type);
}

bool isWhole(const Type& type) { return type.isScalar() && !type.isFloating(); }

bool isHostOnly(const Type& type) {
  if (type.kind == TypeKind::Array) return isHostOnly(*type.element);
  if (type.kind != TypeKind::Struct) return type.kind == TypeKind::String || type.kind == TypeKind::File;
  return std::any_of(type.record->fields.begin(), type.record->fields.end(),
                     [](const ir::StructType::Field& field) { return isHostOnly(field.type); });
}

Type promoted(const Type& type) {
  if (type.kind == TypeKind::Edge) return TypeKind::Long;
  return type.kind < TypeKind::Int || type.kind == TypeKind::Point ? TypeKind::Int : type.kind;
}

Expr retyped(const Expr& expr, const Type& type) {
  ir::ExprNode node = *expr;
  node.type = type;
  return ir::makeExpr(std::move(node));
}

Expr inGraph(const Expr& expr, ir::Var* graph) {
  Type type = expr->type;
  type.graph = graph;
  return isElement(type) ? retyped(expr, type) : expr;
}

Expr converted(const Type& type, const Expr& value) {
  if (isOpen(value)) return settledAs(type, value);
  const Type& from = value->type;
  if (from == type) return value;
  if (type.kind == TypeKind::File && isIntegerConstant(value) && value->integer == 0) return ir::zero(type);
  if (!from.isScalar() || !type.isScalar() || (isElement(type) && !from.isInteger())) return nullptr;
  return ir::convert(type, isElement(from) && type.isFloating() ? ir::convert(promoted(from), value) : value);
}

Expr truthOf(const Expr& value) {
  return binaryResult(Op::NotEqual, value, ir::constant(TypeKind::Int, 0), value->range);
}

Expr unaryResult(Op op, const Expr& operand, SourceRange range) {
  if (isOpen(operand) && op == Op::Negate) return ir::makeExpr(op, TypeKind::Void, {operand}, range);
  const Expr value = settled(operand);
  if (!value || !(op == Op::Complement ? isWhole(value->type) : value->type.isScalar())) return nullptr;
  const Type type = promoted(value->type);
  if (op == Op::Add) return ir::convert(type, value);
  return folded(ir::makeExpr(op, type, {ir::convert(type, value)}, range));
}

Expr binaryResult(Op op, Expr left, Expr right, SourceRange range) {
  if (isOpen(left) || isOpen(right)) {
    const auto untyped = [](const Expr& expr) { return isOpen(expr) || isIntegerConstant(expr); };
    const bool passesOn = (op >= Op::Add && op <= Op::Divide) || op == Op::Min || op == Op::Max;
    if (passesOn && untyped(left) && untyped(right))
      return ir::makeExpr(op, TypeKind::Void, {left, right}, range);
    std::tie(left, right) = std::pair(settledWith(left, right), settledWith(right, left));
    if (!left || !right) return nullptr;
  }
  if (!left->type.isScalar() || !right->type.isScalar()) {
    right = converted(left->type, right);
    const bool comparable = left->type.kind == TypeKind::String || left->type.kind == TypeKind::File;
    return right && comparable && (op == Op::Equal || op == Op::NotEqual) ? ir::binary(op, left, right, range)
                                                                          : nullptr;
  }
  if (Expr flag = comparedFlag(op, left, right)) return flag;
  if (Expr flag = comparedFlag(op, right, left)) return flag;
  const std::optional<Type> type = operandType(op, left, right);
  return type ? folded(ir::binary(op, converted(*type, left), converted(*type, right), range)) : nullptr;
}

Expr selectResult(const Expr& condition, Expr then, Expr otherwise, SourceRange range) {
  if (isOpen(then) || isOpen(otherwise)) {
    Expr open = ir::makeExpr(Op::Select, TypeKind::Void, {condition, then, otherwise}, range);
    return settled(open) ? open : nullptr;
  }
  const Type type = eitherType(then->type, otherwise->type);
  then = converted(type, then);
  otherwise = converted(type, otherwise);
  if (!then || !otherwise) return nullptr;
  if (condition->op == Op::Constant) return condition->integer != 0 ? then : otherwise;
  return ir::makeExpr(Op::Select, type, {condition, then, otherwise}, range);
}

Expr fieldOf(const Expr& record, size_t number, SourceRange range) {
  const Type& type = record->type.record->fields[number].type;
  return ir::makeExpr({Op::Field, type, {record}, nullptr, static_cast<int64_t>(number), 0, {}, range});
}

Expr arrayElement(const Expr& array, Expr index, SourceRange range) {
  return ir::makeExpr(Op::Index, *array->type.element, {array, std::move(index)}, range);
}

}  // namespace fal::sema
