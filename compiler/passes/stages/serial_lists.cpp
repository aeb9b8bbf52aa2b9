#include "compiler/passes/stages/serial_lists.h"
#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/effects.h"
#include "compiler/passes/build.h"

namespace fal::ir {
namespace {

/// Out-edges lie in the order of their far ends, so a filter that wants those below a point can stop at it.
void stopAtBound(Stmt& list) {
  if (list.direction != Direction::Out || list.body.size() != 1) return;
  Stmt& filter = list.body.front();
  if (!isPlainIf(filter)) return;
  std::vector<Expr> terms = conjunctsOf(filter.value);
  const std::optional<Comparison> test =
      terms.empty() ? std::nullopt : comparisonWith(terms.front(), use(list.var));
  if (!test || (test->op != Op::Less && test->op != Op::LessEqual) || test->other->op != Op::Variable ||
      test->other->var == list.var || writtenIn(list.body).count(test->other->var) != 0)
    return;
  Stmt stop = ifThen(negation(terms.front()), {jump(StmtKind::Break)});
  filter.value = allOf({terms.begin() + 1, terms.end()});
  list.body.insert(list.body.begin(), std::move(stop));
}

/// A loop over the same list that prefetches the list of each neighbour, if the body always walks that.
std::optional<Stmt> prefetcherFor(Module& module, const Stmt& list) {
  const auto inner =
      llvm::find_if(list.body, [](const Stmt& stmt) { return stmt.kind != StmtKind::Declare; });
  if (inner == list.body.end() || !isNeighbourLoop(*inner) || inner->direction == Direction::Both ||
      list.value->op != Op::Variable || jumpsOut(list.body, StmtKind::Break) || escapes(list))
    return std::nullopt;
  const Expr owner = Definitions(list.body).resolve(inner->value);
  if (!mentions(owner, list.var) ||
      !usesOnly(owner, [&](const Var* var) { return var == list.var || var->type.kind == TypeKind::Graph; }))
    return std::nullopt;
  Stmt ahead = neighbourLoop(module, list.object, list.direction, list.value,
                             module.newVar("ahead", TypeKind::Point), list.range);
  const Expr degree =
      degreeOf(inner->object, inner->direction, substitute(owner, use(list.var), use(ahead.var)));
  ahead.body = {action(Action::Prefetch, nullptr, {degree})};
  // Short lists are those of meshes and roads, whose neighbours lie close by.
  const Expr length =
      degreeOf(list.object, list.direction == Direction::In ? Direction::In : Direction::Out, list.value);
  return ifThen(binary(Op::Greater, length, intConstant(6)), {std::move(ahead)});
}

}  // namespace

Block listPrefetches(const Stmt& list, bool later) {
  const auto fetch = [&](Direction side) {
    Stmt stmt = action(Action::Prefetch, nullptr, {degreeOf(list.object, side, list.value)});
    stmt.later = later;
    return stmt;
  };
  if (list.direction != Direction::Both) return {fetch(list.direction)};
  const Expr directed = negation(query(Op::IsUndirected, TypeKind::Bool, list.object));
  return {fetch(Direction::Out), ifThen(directed, {fetch(Direction::In)})};
}

void walkSerially(Module& module, Stmt& loop) {
  expand(loop.body, [&](Stmt&& stmt, Block& out) {
    if (isNeighbourLoop(stmt)) {
      if (isNeighbourLoopOf(stmt, loop) && !isMarking(stmt)) append(out, listPrefetches(stmt, true));
      if (std::optional<Stmt> ahead = prefetcherFor(module, stmt)) out.push_back(std::move(*ahead));
      stopAtBound(stmt);
    }
    out.push_back(std::move(stmt));
  });
}

}  // namespace fal::ir
