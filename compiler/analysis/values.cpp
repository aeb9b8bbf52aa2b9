#include "compiler/analysis/values.h"

#include <llvm/ADT/STLExtras.h>

namespace fal::ir {
namespace {

size_t nodesIn(const Expr& expr) {
  size_t size = 0;
  visit(expr, [&](const Expr&) { ++size; });
  return size;
}

Op mirrored(Op comparison) {
  switch (comparison) {
    case Op::Less: return Op::Greater;
    case Op::LessEqual: return Op::GreaterEqual;
    case Op::Greater: return Op::Less;
    case Op::GreaterEqual: return Op::LessEqual;
    default: return comparison;
  }
}

bool isSafeDivisor(const Expr& divisor) {
  return divisor->op == Op::Constant && divisor->integer != 0 && divisor->integer != -1;
}

/// Whether it is an `int` as a `long`, or a short sum of such, so that adding to it cannot overflow.
bool isSmallLong(const Expr& expr) {
  if (expr->op == Op::Constant) return expr->integer >= INT32_MIN && expr->integer <= INT32_MAX;
  if (expr->op == Op::Convert) return expr->operands[0]->type.kind <= TypeKind::UInt;
  const bool sum = expr->op == Op::Add || expr->op == Op::Subtract || expr->op == Op::Negate;
  return sum && llvm::all_of(expr->operands, isSmallLong);
}

bool hasCheck(const Expr& expr, const VarSet& safePoints) {
  const std::vector<Expr>& operands = expr->operands;
  switch (expr->op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Negate:
      return expr->type.isSigned() && !(expr->type.kind == TypeKind::Long && isSmallLong(expr));
    case Op::Multiply:
    case Op::Abs: return expr->type.isSigned();
    case Op::Divide:
    case Op::Remainder: return expr->type.isInteger() && !isSafeDivisor(operands[1]);
    case Op::Convert:
      return operands[0]->type.isFloating() && !expr->type.isFloating() && expr->type.kind != TypeKind::Bool;
    case Op::Index:
      return operands[1]->op != Op::Constant || operands[1]->integer < 0 ||
             operands[1]->integer >= operands[0]->type.length;
    case Op::Element:
    case Op::OutDegree:
    case Op::InDegree: return operands[0]->op != Op::Variable || safePoints.count(operands[0]->var) == 0;
    default: return expr->var != nullptr && !operands.empty();
  }
}

Expr widened(const Expr& expr) {
  const bool sum = expr->op == Op::Add || expr->op == Op::Subtract || expr->op == Op::Negate;
  std::vector<Expr> operands = expr->operands;
  for (Expr& operand : operands) operand = widened(operand);
  if (expr->op == Op::Convert) return convert(expr->type, operands[0]);
  const auto isWide = [](const Expr& operand) { return operand->type.kind == TypeKind::Long; };
  const bool intOperands = !operands.empty() && expr->operands[0]->type.kind == TypeKind::Int;
  if (intOperands && (sum || (isComparison(expr->op) && llvm::any_of(operands, isWide)))) {
    for (Expr& operand : operands) operand = convert(TypeKind::Long, operand);
    if (!sum) return makeExpr(expr->op, TypeKind::Bool, std::move(operands), expr->range);
    // Unsigned, so that no check keeps the device from testing many points at once.
    for (Expr& operand : operands) operand = convert(TypeKind::ULong, operand);
    return convert(TypeKind::Long, makeExpr(expr->op, TypeKind::ULong, std::move(operands), expr->range));
  }
  for (size_t i = 0; i < operands.size(); ++i)
    if (operands[i]->type != expr->operands[i]->type) return expr;
  return withOperands(expr, std::move(operands));
}

/// Whether the iteration could tell that `read` came after the write instead of before it. An offer to
/// another loop variable's element is one that any other iteration might have made.
bool disturbs(const Stmt& write, const Expr& place, const Expr& read) {
  if (read->var != place->var) return false;
  const bool offer =
      write.kind == StmtKind::Update && (isIdempotent(write.update) || write.update == UpdateOp::Claim);
  if (!offer || place->op != Op::Element) return true;
  const Expr& there = place->operands[0];
  const Expr& here = read->operands[0];
  return there->op != Op::Variable || here->op != Op::Variable || there->var == here->var;
}

}  // namespace

Definitions::Definitions(const Block& block) {
  const VarSet written = writtenIn(block);
  VarSet unsteady;
  for (const Var* local : declaredIn(block))
    if (written.count(local) != 0) unsteady.insert(local);
  VarSet outdated;
  scan(block, unsteady, outdated);
}

void Definitions::scan(const Block& block, const VarSet& unsteady, VarSet& outdated) {
  // Chains of definitions can double in size at each link.
  constexpr size_t largest = 200;
  for (const Stmt& stmt : block) {
    // A loop's writes come before the reads of its next turn.
    if (isLoop(stmt)) walk(stmt, [&](const Stmt& inner) { outdate(inner, outdated); });
    for (const Expr& expr : exprsOf(stmt))
      visit(expr, [&](const Expr& part) {
        if (outdated.count(part->var) != 0) outdatedUses_.insert(part);
      });
    if (stmt.kind == StmtKind::Declare && stmt.value && !stmt.var->type.isObject() &&
        unsteady.count(stmt.var) == 0 && !usesAny(stmt.value, unsteady))
      if (Expr value = resolve(stmt.value); nodesIn(value) <= largest) values_[stmt.var] = std::move(value);
    outdate(stmt, outdated);
    VarSet otherwise = outdated;
    scan(stmt.body, unsteady, outdated);
    scan(stmt.other, unsteady, otherwise);
    outdated.merge(otherwise);
  }
}

void Definitions::outdate(const Stmt& write, VarSet& outdated) const {
  const std::vector<Expr> places = placesWrittenBy(write);
  const std::vector<Var*> objects = objectsChangedBy(write);
  if (places.empty() && objects.empty()) return;
  const auto isChanged = [&](const Expr& read) {
    return llvm::is_contained(objects, read->var) ||
           llvm::any_of(places, [&](const Expr& place) { return disturbs(write, placeRoot(place), read); });
  };
  for (const auto& [local, value] : values_)
    if (anyExpr(value, isChanged)) outdated.insert(local);
}

Expr Definitions::resolve(const Expr& expr) const {
  return replace(expr, [&](const Expr& part) -> Expr {
    const auto found = part->op == Op::Variable ? values_.find(part->var) : values_.end();
    return found != values_.end() && outdatedUses_.count(part) == 0 ? found->second : nullptr;
  });
}

std::vector<Expr> conjunctsOf(const Expr& condition) {
  if (isConstant(condition, 1)) return {};
  if (condition->op != Op::And) return {condition};
  std::vector<Expr> terms = conjunctsOf(condition->operands[0]);
  for (Expr& term : conjunctsOf(condition->operands[1])) terms.push_back(std::move(term));
  return terms;
}

Expr allOf(const std::vector<Expr>& conditions) {
  Expr all = boolean(true);
  for (const Expr& condition : conditions) all = conjunction(all, condition);
  return all;
}

std::optional<Comparison> comparisonWith(const Expr& condition, const Expr& side) {
  if (condition->op == Op::Not) {
    std::optional<Comparison> inner = comparisonWith(condition->operands[0], side);
    if (!inner) return std::nullopt;
    // Through integers, since `negation` keeps floating comparisons for the sake of NaN.
    const Expr any = constant(TypeKind::Int, 0);
    return Comparison{negation(binary(inner->op, any, any))->op, inner->other};
  }
  if (same(condition, side)) return Comparison{Op::NotEqual, boolean(false)};
  if (!isComparison(condition->op)) return std::nullopt;
  for (const size_t i : {0, 1}) {
    const Expr& operand = condition->operands[i];
    const Expr& other = condition->operands[1 - i];
    const Op op = i == 0 ? condition->op : mirrored(condition->op);
    if (same(operand, side)) return Comparison{op, other};
    if (operand->op == Op::Convert && same(operand->operands[0], side) && other->op == Op::Constant &&
        same(convert(other->type, convert(side->type, other)), other) && operand->type.kind > side->type.kind)
      return Comparison{op, convert(side->type, other)};
  }
  return std::nullopt;
}

bool mayFail(const Expr& expr, const VarSet& safePoints) {
  return anyExpr(expr, [&](const Expr& part) { return hasCheck(part, safePoints); });
}

Expr withoutChecks(const Expr& expr, const VarSet& safePoints) {
  if (!mayFail(expr, safePoints)) return expr;
  Expr wide = widened(expr);
  return mayFail(wide, safePoints) ? nullptr : wide;
}

bool usesOnly(const Expr& expr, const std::function<bool(const Var*)>& allowed) {
  return !anyExpr(expr, [&](const Expr& part) { return part->var != nullptr && !allowed(part->var); });
}

bool usesAny(const Expr& expr, const VarSet& vars) {
  return !usesOnly(expr, [&](const Var* var) { return vars.count(var) == 0; });
}

bool readsElements(const Expr& expr) {
  return anyExpr(expr, [](const Expr& part) { return part->op == Op::Element; });
}

bool isUseOf(const Expr& expr, const Var* var) { return expr->op == Op::Variable && expr->var == var; }

bool keepsOrder(const Type& from, const Type& to) {
  if (to.isFloating()) return true;
  if (from.kind == TypeKind::Point) return to.isSigned() && to.kind >= TypeKind::Int;
  return to.isInteger() && to.kind >= TypeKind::Int && from.kind < to.kind &&
         (to.isSigned() || !from.isSigned());
}

Expr combined(UpdateOp op, const Expr& old, const Expr& value, SourceRange range) {
  constexpr Op operators[] = {Op::Min, Op::Max, Op::Add, Op::Multiply, Op::BitOr, Op::BitAnd, Op::BitXor};
  const Type wide = old->type.kind < TypeKind::Int ? TypeKind::Int : old->type;
  return convert(old->type,
                 binary(operators[static_cast<int>(op)], convert(wide, old), convert(wide, value), range));
}

std::optional<UpdateOp> updateOpOf(const Expr& expr) {
  if (expr->op == Op::Math && (expr->text == "fmin" || expr->text == "fmax"))
    return expr->text == "fmin" ? UpdateOp::Min : UpdateOp::Max;
  switch (expr->op) {
    case Op::Add:
    case Op::Subtract: return UpdateOp::Add;
    case Op::Multiply: return UpdateOp::Multiply;
    case Op::Min: return UpdateOp::Min;
    case Op::Max: return UpdateOp::Max;
    case Op::Or:
    case Op::BitOr: return UpdateOp::Or;
    case Op::And:
    case Op::BitAnd: return UpdateOp::And;
    case Op::BitXor: return UpdateOp::Xor;
    default: return std::nullopt;
  }
}

Expr wrappingSum(const Expr& a, const Expr& b) {
  const Type wrapping = unsignedOf(a->type);
  return convert(a->type, binary(Op::Add, convert(wrapping, a), convert(wrapping, b)));
}

Expr identityOf(UpdateOp op, const Type& type) {
  if (op == UpdateOp::Min) return greatest(type);
  if (op == UpdateOp::Max) return least(type);
  return constant(type, op == UpdateOp::Multiply ? 1 : op == UpdateOp::And ? -1 : 0);
}

bool isIdempotent(UpdateOp op) { return isExtreme(op) || op == UpdateOp::Or || op == UpdateOp::And; }

Expr beats(UpdateOp op, const Expr& a, const Expr& b) {
  return binary(op == UpdateOp::Min ? Op::Less : Op::Greater, a, b);
}

Direction reversed(Direction direction) {
  if (direction == Direction::Both) return direction;
  return direction == Direction::Out ? Direction::In : Direction::Out;
}

Expr degreeOf(Var* graph, Direction direction, const Expr& point) {
  return query(direction == Direction::Out ? Op::OutDegree : Op::InDegree, TypeKind::Int, graph, {point},
               point->range);
}

Stmt neighbourLoop(Module& module, Var* graph, Direction direction, Expr point, Var* neighbour,
                   SourceRange range) {
  Stmt stmt = forEach(Domain::Neighbours, neighbour, graph, {}, false, range);
  stmt.direction = direction;
  stmt.value = std::move(point);
  stmt.edge = module.newVar("edge", TypeKind::Edge, range);
  stmt.weight = module.newVar("weight", *graph->type.element, range);
  return stmt;
}

}  // namespace fal::ir
