#include <algorithm>

#include "compiler/analysis/effects.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

/// Whether each pair of a point and a neighbour acts by itself, by MIN or MAX and what follows their success.
bool actsByPairs(const Stmt& loop, const Effects& effects) {
  const VarSet written = writtenIn(loop.body);
  if (std::any_of(written.begin(), written.end(), [&](const Var* var) { return effects.isLocal(var); }))
    return false;
  const auto isOffer = [](const Stmt& stmt) {
    return stmt.update == UpdateOp::Min || stmt.update == UpdateOp::Max;
  };
  return !effects.any([&](const Access& access) {
    if (!access.writes()) return false;
    if (access.how == How::Update)
      return !isOffer(*access.stmt) || access.stmt->var != nullptr || !access.stmt->other.empty();
    return access.how != How::Store || access.underUpdate(isOffer) == nullptr || effects.reads(access.field);
  });
}

/// The loop over the point's neighbours, if all effects are in it, with the conditions around it.
const Stmt* onlyNeighbourLoop(const Block& block, const Stmt& loop, const Effects& effects,
                              std::vector<Expr>& guards) {
  const auto effective = [&](const Stmt& stmt) { return hasEffect(stmt, effects); };
  if (std::count_if(block.begin(), block.end(), effective) != 1) return nullptr;
  const Stmt& only = *std::find_if(block.begin(), block.end(), effective);
  if (isNeighbourLoopOf(only, loop)) return &only;
  if (only.kind != StmtKind::If || !only.other.empty()) return nullptr;
  guards.push_back(only.value);
  return onlyNeighbourLoop(only.body, loop, effects, guards);
}

/// Whether the statement updates the loop's point from what the loop changes at a neighbour.
bool takesOffer(const Stmt& stmt, const Stmt& inner, const Effects& effects) {
  bool takes = false;
  walk(stmt, [&](const Stmt& part) {
    if (part.kind != StmtKind::Update || placeRoot(part.place)->op != Op::Element) return;
    const Expr offer = effects.definitions().resolve(part.value);
    takes = takes || (!mentions(part.place, inner.var) && anyExpr(offer, [&](const Expr& read) {
              return read->op == Op::Element && read->var == placeRoot(part.place)->var &&
                     isUseOf(read->operands[0], inner.var);
            }));
  });
  return takes;
}

void turnRound(Module& module, Stmt& loop) {
  const Stmt original = loop;
  const Effects effects(original);
  std::vector<Expr> guards;
  const Stmt* inner = onlyNeighbourLoop(original.body, original, effects, guards);
  if (inner == nullptr || !actsByPairs(original, effects) || jumpsOut(inner->body, StmtKind::Break) ||
      jumpsOut(inner->body, StmtKind::Continue) || jumpsOut(original.body, StmtKind::Continue) ||
      (inner->direction == Direction::Both && mentions(inner->body, inner->edge)))
    return;

  Block taking;
  Stmt giving = *inner;
  giving.body.clear();
  for (const Stmt& stmt : inner->body)
    if (hasEffect(stmt, effects)) (takesOffer(stmt, *inner, effects) ? taking : giving.body).push_back(stmt);
  // Conditions around the inner loop would be tested again for each pair, and the point would not see in time
  // what it has taken.
  const VarSet taken = writtenIn(taking);
  const bool looksAtTaken = effects.any([&](const Access& read) {
    return !read.writes() && read.where == Where::Own && taken.count(read.field.var) != 0 &&
           effects.isOwn(read.field) && mentions(giving, read.field.var);
  });
  if (taking.empty() || looksAtTaken ||
      usesAny(effects.definitions().resolve(allOf(guards)), writtenIn(original.body)))
    return;

  Block parts = {ifThen(allOf(guards), {giving}), ifThen(allOf(guards), std::move(taking))};
  replace(parts, [&](const Expr& expr) { return effects.definitions().resolve(expr); });
  VarSet unresolved = declaredIn(original.body);
  for (const Var* var : declaredIn(parts)) unresolved.erase(var);
  if (std::any_of(unresolved.begin(), unresolved.end(), [&](const Var* var) { return mentions(parts, var); }))
    return;

  Stmt turned = neighbourLoop(module, inner->object, reversed(inner->direction), use(loop.var),
                              module.newVar("taker", TypeKind::Point), inner->range);
  const std::map<const Var*, Var*> roles = {{loop.var, turned.var},
                                            {inner->var, loop.var},
                                            {inner->edge, turned.edge},
                                            {inner->weight, turned.weight}};
  turned.body = {std::move(parts.back())};
  rewrite(turned.body, [&](const Expr& expr) {
    return roles.count(expr->var) != 0 ? use(roles.at(expr->var), expr->range) : nullptr;
  });

  // What concerns the giver alone is tested once.
  const Stmt probe = forEach(Domain::Points, loop.var, loop.object, {turned}, true);
  Expr filter = boolean(true);
  for (const Expr& guard : guardsOf(turned.body, Effects(probe)))
    if (!usesAny(guard, declaredIn({turned})) && !mayFail(guard, {loop.var}))
      filter = conjunction(filter, guard);
  loop.body = {std::move(parts.front())};
  appendIf(loop.body, filter, {std::move(turned)});
  loop.remarks.emplace_back("turned round: each point makes its offers instead of taking its neighbours'");
}

}  // namespace

void pushOffers(Module& module) {
  expandRepeatedLoops(module, [&](Stmt&& loop, Block& out) {
    if (loop.domain == Domain::Points) turnRound(module, loop);
    out.push_back(std::move(loop));
  });
}

}  // namespace fal::ir
