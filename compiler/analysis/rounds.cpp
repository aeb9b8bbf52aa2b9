#include "compiler/analysis/rounds.h"

#include <llvm/ADT/STLExtras.h>

namespace fal::ir {
namespace {

bool isIncrement(const Stmt& stmt) {
  return assignsVariable(stmt) && stmt.value->op == Op::Add && same(stmt.value->operands[0], stmt.place) &&
         isConstant(stmt.value->operands[1], 1);
}

Expr evaluate(const Expr& expr, const Flags& flags) {
  return rewrite(expr, [&](const Expr& part) -> Expr {
    const std::vector<Expr>& operands = part->operands;
    if (const auto flag = flags.find(part->var); flag != flags.end()) return flag->second;
    if (part->op == Op::Not) return negation(operands[0]);
    if (part->op == Op::Convert) return convert(part->type, operands[0]);
    if (part->op == Op::And)
      return isConstant(operands[1], 0) ? operands[1] : conjunction(operands[0], operands[1]);
    if (part->op == Op::Or)
      return isConstant(operands[1], 1) ? operands[1] : disjunction(operands[0], operands[1]);
    const bool known = isComparison(part->op) && operands[0]->type.isSigned() &&
                       operands[0]->op == Op::Constant && operands[1]->op == Op::Constant;
    if (!known) return nullptr;
    const int64_t a = operands[0]->integer;
    const int64_t b = operands[1]->integer;
    const bool outcomes[] = {(a == b), (a != b), (a < b), (a <= b), (a > b), (a >= b)};
    return boolean(outcomes[static_cast<int>(part->op) - static_cast<int>(Op::Equal)]);
  });
}

}  // namespace

RoundCheck::RoundCheck(const Stmt& loop, const Stage& stage, const Effects& effects)
    : stage_(stage), effects_(effects), written_(writtenIn(loop)) {
  const auto self = llvm::find_if(loop.body, [&](const Stmt& stmt) {
    return isAction(stmt, Action::RunStage) && stmt.stage == stage.number;
  });
  round_.assign(self + 1, loop.body.end());
  append(round_, loop.other);
  round_.push_back(ifThen(negation(loop.value), {jump(StmtKind::Break)}));
  round_.insert(round_.end(), loop.body.begin(), self);
  removeCounters();
}

bool RoundCheck::readsCounters() const {
  return llvm::any_of(counters, [&](const auto& counter) { return mentions(round_, counter.first); });
}

void RoundCheck::removeCounters() {
  walk(round_, [&](const Stmt& stmt) {
    if (isIncrement(stmt)) counters[stmt.place->var] = stmt.place->var;
  });
  VarSet stepped;
  expand(round_, [&](Stmt&& stmt, Block& out) {
    const bool copy = stmt.value && stmt.value->op == Op::Variable && counters.count(stmt.value->var) != 0;
    if (copy && stmt.kind == StmtKind::Declare)
      counters[stmt.var] = counters[stmt.value->var];
    else if (copy && assignsVariable(stmt))
      counters[stmt.place->var] = counters[stmt.value->var];
    else if (isAction(stmt, Action::Fail))
      out.push_back(jump(StmtKind::Break));
    else if (!isIncrement(stmt) || !stepped.insert(stmt.place->var).second)
      out.push_back(std::move(stmt));
  });
  replace(round_, [&](const Expr& expr) { return whileCounting(expr); });
}

/// A comparison of a counter with a bound, as it stands until the counter gets there.
Expr RoundCheck::whileCounting(const Expr& expr) {
  if (!isComparison(expr->op)) return nullptr;
  for (const Expr& side : expr->operands) {
    const auto counter = counters.find((side->op == Op::Convert ? side->operands[0] : side)->var);
    if (counter == counters.end()) continue;
    const Comparison comparison = *comparisonWith(expr, side);
    const Expr bound = withoutChecks(comparison.other);
    if (!bound || !bound->type.isSigned() || usesAny(bound, written_) || readsElements(bound)) return nullptr;
    // Offers that never beat their source reach the fixed point along paths of at most n - 1 edges.
    const Expr needed = binary(
        Op::Add, convert(TypeKind::Long, use(counter->second)),
        convert(TypeKind::Long, query(Op::PointCount, TypeKind::Int, stage_.loop.object)), expr->range);
    precondition = conjunction(
        precondition, binary(Op::GreaterEqual, convert(TypeKind::Long, bound),
                             binary(Op::Subtract, needed, constant(TypeKind::Long, 1), expr->range)));
    return boolean(comparison.op == Op::Less || comparison.op == Op::LessEqual ||
                   comparison.op == Op::NotEqual);
  }
  return nullptr;
}

bool RoundCheck::passes(const Block& block, Flags& flags, const StmtTest& harmless) const {
  for (const Stmt& stmt : block) {
    if (harmless(stmt)) continue;
    const Expr value = stmt.value ? evaluate(stmt.value, flags) : nullptr;
    if (!value || value->op != Op::Constant) return false;
    if (assignsVariable(stmt) && !effects_.reads(fieldOf(stmt.place)))
      flags[stmt.place->var] = value;
    else if (stmt.kind != StmtKind::If ||
             !passes(value->integer != 0 ? stmt.body : stmt.other, flags, harmless))
      return false;
  }
  return true;
}

}  // namespace fal::ir
