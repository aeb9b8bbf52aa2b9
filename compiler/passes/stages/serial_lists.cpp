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
    if (mentions(list.body, list.weight)) stmt.arguments.push_back(zero(list.weight->type));
    stmt.later = later;
    return stmt;
  };
  if (list.direction != Direction::Both) return {fetch(list.direction)};
  const Expr directed = negation(query(Op::IsUndirected, TypeKind::Bool, list.object));
  return {fetch(Direction::Out), ifThen(directed, {fetch(Direction::In)})};
}

Block ownListPrefetches(const Block& block, const Stmt& loop) {
  Block fetches;
  walk(block, [&](const Stmt& stmt) {
    if (isNeighbourLoopOf(stmt, loop) && !isMarking(stmt)) append(fetches, listPrefetches(stmt, false));
  });
  return fetches;
}

Expr sieveFor(const Stmt& loop) {
  // A body without loops or unions may be vectorised as it is.
  const auto isDear = [](const Stmt& stmt) { return isLoop(stmt) || isAction(stmt, Action::Union); };
  if (loop.domain != Domain::Points || !anyStmt(loop.body, isDear) || jumpsOut(loop.body, StmtKind::Continue))
    return nullptr;
  const Effects effects(loop);
  // A value that passes from point to point within one sweep would need a round for each step.
  const auto isSteady = [&](const Var* var) {
    if (effects.isLocal(var)) return var == loop.var;
    return var->type.kind == TypeKind::Set || !effects.any([&](const Access& access) {
      return access.field.var == var && access.writes() && access.where != Where::Own;
    });
  };
  const std::vector<Expr> guards = guardsOf(loop.body, effects);
  Expr sieve;
  for (const Expr& guard : guards) {
    // The program itself evaluates the first for every point.
    const Expr safe = &guard == &guards.front() ? guard : withoutChecks(guard, {loop.var});
    if (!safe || !usesOnly(safe, isSteady)) continue;
    sieve = sieve ? binary(Op::BitAnd, sieve, convert(TypeKind::Int, safe)) : convert(TypeKind::Int, safe);
  }
  const auto varies = [](const Expr& part) { return part->op == Op::Element || part->op == Op::Find; };
  return sieve && anyExpr(sieve, varies) ? convert(TypeKind::Bool, sieve) : nullptr;
}

void walkSerially(Module& module, Stmt& loop, bool sifted) {
  expand(loop.body, [&](Stmt&& stmt, Block& out) {
    if (isNeighbourLoop(stmt)) {
      if (!sifted && isNeighbourLoopOf(stmt, loop) && !isMarking(stmt))
        append(out, listPrefetches(stmt, true));
      if (std::optional<Stmt> ahead = prefetcherFor(module, stmt)) out.push_back(std::move(*ahead));
      stopAtBound(stmt);
    }
    out.push_back(std::move(stmt));
  });
}

}  // namespace fal::ir
