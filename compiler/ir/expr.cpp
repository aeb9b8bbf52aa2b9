#include "compiler/ir/expr.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fal::ir {
namespace {

int64_t wrapped(TypeKind kind, int64_t value) {
  switch (kind) {
    case TypeKind::Bool: return value != 0 ? 1 : 0;
    case TypeKind::Char: return static_cast<int8_t>(value);
    case TypeKind::UChar: return static_cast<uint8_t>(value);
    case TypeKind::UInt: return static_cast<uint32_t>(value);
    case TypeKind::Int:
    case TypeKind::Point:
    case TypeKind::Slot: return static_cast<int32_t>(value);
    default: return value;
  }
}

Op opposite(Op comparison) {
  switch (comparison) {
    case Op::Equal: return Op::NotEqual;
    case Op::NotEqual: return Op::Equal;
    case Op::Less: return Op::GreaterEqual;
    case Op::LessEqual: return Op::Greater;
    case Op::Greater: return Op::LessEqual;
    default: return Op::Less;
  }
}

}  // namespace

Expr makeExpr(ExprNode node) { return std::make_shared<const ExprNode>(std::move(node)); }

Expr makeExpr(Op op, const Type& type, std::vector<Expr> operands, SourceRange range) {
  return query(op, type, nullptr, std::move(operands), range);
}

Expr query(Op op, const Type& type, Var* object, std::vector<Expr> operands, SourceRange range) {
  return makeExpr({op, type, std::move(operands), object, 0, 0, {}, range});
}

Expr constant(const Type& type, int64_t value, SourceRange range) {
  if (type.kind == TypeKind::Float) return realConstant(type, static_cast<float>(value), range);
  if (type.kind == TypeKind::Double) return realConstant(type, static_cast<double>(value), range);
  return makeExpr({Op::Constant, type, {}, nullptr, wrapped(type.kind, value), 0, {}, range});
}

Expr realConstant(const Type& type, double value, SourceRange range) {
  const double rounded = type.kind == TypeKind::Float ? static_cast<float>(value) : value;
  return makeExpr({Op::Constant, type, {}, nullptr, 0, rounded, {}, range});
}

Expr stringConstant(std::string text, SourceRange range) {
  return makeExpr({Op::Constant, TypeKind::String, {}, nullptr, 0, 0, std::move(text), range});
}

Expr zero(const Type& type) {
  if (type.kind == TypeKind::Struct || type.kind == TypeKind::Array) return makeExpr(Op::Zero, type, {});
  return constant(type, type.kind == TypeKind::Point || type.kind == TypeKind::Edge ? -1 : 0);
}

Expr greatest(const Type& type, SourceRange range) {
  if (type.isFloating()) return realConstant(type, std::numeric_limits<double>::infinity(), range);
  switch (type.kind) {
    case TypeKind::Char: return constant(type, INT8_MAX, range);
    case TypeKind::Int:
    case TypeKind::Point: return constant(type, INT32_MAX, range);
    case TypeKind::Long:
    case TypeKind::Edge: return constant(type, INT64_MAX, range);
    default: return constant(type, -1, range);
  }
}

Expr least(const Type& type) {
  if (type.isFloating()) return realConstant(type, -std::numeric_limits<double>::infinity());
  if (type.isInteger() && !type.isSigned()) return constant(type, 0);
  return constant(type, ~greatest(type)->integer);
}

Expr use(Var* var, SourceRange range) { return query(Op::Variable, var->type, var, {}, range); }

Expr element(Var* property, Expr at, SourceRange range) {
  return query(Op::Element, *property->type.element, property, {std::move(at)}, range);
}

Expr convert(const Type& type, Expr value) {
  if (value->type == type) return value;
  const SourceRange range = value->range;
  if (value->op == Op::Constant && value->type.isScalar()) {
    if (value->type.isFloating() && type.isFloating()) return realConstant(type, value->real, range);
    const bool tooLarge = value->type.kind == TypeKind::ULong && value->integer < 0 && type.isFloating();
    if (!value->type.isFloating() && !tooLarge) return constant(type, value->integer, range);
  }
  return makeExpr(Op::Convert, type, {std::move(value)}, range);
}

Expr binary(Op op, Expr left, Expr right, SourceRange range) {
  const Type type = isComparison(op) ? Type(TypeKind::Bool) : left->type;
  return makeExpr(op, type, {std::move(left), std::move(right)}, range);
}

Expr negation(const Expr& condition) {
  const std::vector<Expr>& operands = condition->operands;
  if (condition->op == Op::Constant) return boolean(condition->integer == 0);
  if (condition->op == Op::Not) return operands[0];
  if (condition->op == Op::Or) return conjunction(negation(operands[0]), negation(operands[1]));
  const bool equality = condition->op == Op::Equal || condition->op == Op::NotEqual;
  if (equality || (isComparison(condition->op) && !operands[0]->type.isFloating()))
    return binary(opposite(condition->op), operands[0], operands[1], condition->range);
  return makeExpr(Op::Not, TypeKind::Bool, {condition}, condition->range);
}

Expr conjunction(const Expr& a, const Expr& b) {
  if (isConstant(a, 0) || isConstant(b, 1)) return a;
  return isConstant(a, 1) ? b : binary(Op::And, a, b, a->range);
}

Expr disjunction(const Expr& a, const Expr& b) {
  if (isConstant(a, 1) || isConstant(b, 0)) return a;
  return isConstant(a, 0) ? b : binary(Op::Or, a, b, a->range);
}

bool isComparison(Op op) { return op >= Op::Equal && op <= Op::GreaterEqual; }

bool isConstant(const Expr& expr, int64_t value) {
  if (expr->op != Op::Constant || !expr->type.isScalar()) return false;
  return expr->type.isFloating() ? expr->real == static_cast<double>(value) : expr->integer == value;
}

bool same(const Expr& a, const Expr& b) {
  if (a == b) return true;
  if (!a || !b || a->op != b->op || a->var != b->var || a->type != b->type) return false;
  if (a->integer != b->integer || a->text != b->text) return false;
  if (a->real != b->real || std::signbit(a->real) != std::signbit(b->real)) return false;
  return std::equal(a->operands.begin(), a->operands.end(), b->operands.begin(), b->operands.end(), same);
}

const Expr& placeRoot(const Expr& place) {
  return place->op == Op::Field || place->op == Op::Index ? placeRoot(place->operands[0]) : place;
}

}  // namespace fal::ir
