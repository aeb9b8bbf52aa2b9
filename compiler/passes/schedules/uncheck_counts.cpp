#include "compiler/analysis/values.h"
#include "compiler/ir/region.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

bool isZeroOrOne(const Expr& term) {
  if (term->op == Op::Select) return isZeroOrOne(term->operands[1]) && isZeroOrOne(term->operands[2]);
  if (term->op == Op::BitAnd) return isZeroOrOne(term->operands[0]) || isZeroOrOne(term->operands[1]);
  return isConstant(term, 1) || isConstant(term, 0) ||
         (term->op == Op::Convert && term->operands[0]->type.kind == TypeKind::Bool);
}

/// Collects the statements that write `counter`, each with the loops around it.
void findWrites(Block& block, const Var* counter, const std::vector<const Stmt*>& loops,
                std::map<Stmt*, std::vector<const Stmt*>>& writes) {
  for (Stmt& stmt : block) {
    if (stmt.place && placeRoot(stmt.place)->var == counter) writes[&stmt] = loops;
    std::vector<const Stmt*> inner = loops;
    if (isLoop(stmt)) inner.push_back(&stmt);
    findWrites(stmt.body, counter, inner, writes);
    findWrites(stmt.other, counter, inner, writes);
  }
}

/// A degree is an `int`, so a count from zero that rises at most once for each neighbour fits one.
void uncheck(Block& scope, const Var* counter) {
  std::map<Stmt*, std::vector<const Stmt*>> writes;
  findWrites(scope, counter, {}, writes);
  if (writes.size() != 1) return;
  const auto& [write, loops] = *writes.begin();
  const bool perNeighbour =
      loops.size() == 1 && isNeighbourLoop(*loops[0]) && loops[0]->direction != Direction::Both;
  const Expr sum = write->value;
  if (!perNeighbour || write->kind != StmtKind::Assign || sum->op != Op::Add ||
      !isUseOf(sum->operands[0], counter) || !isZeroOrOne(sum->operands[1]))
    return;
  write->value = wrappingSum(sum->operands[0], sum->operands[1]);
}

void uncheckIn(Block& block) {
  for (Stmt& stmt : block) {
    if (stmt.kind == StmtKind::Declare && stmt.var->type.isSigned() &&
        (!stmt.value || isConstant(stmt.value, 0)))
      uncheck(block, stmt.var);
    uncheckIn(stmt.body);
    uncheckIn(stmt.other);
  }
}

}  // namespace

void uncheckCounts(Module& module) {
  for (const auto& region : module.regions)
    for (Stage& stage : region->stages) uncheckIn(stage.loop.body);
}

}  // namespace fal::ir
