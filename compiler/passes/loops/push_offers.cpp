#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/analysis/offers.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

/// Whether each pair of a point and a neighbour acts by itself, by MIN or MAX and what follows their success.
bool actsByPairs(const Stmt& loop, const Effects& effects) {
  const VarSet written = writtenIn(loop.body);
  if (llvm::any_of(written, [&](const Var* var) { return effects.isLocal(var); })) return false;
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
  if (llvm::count_if(block, effective) != 1) return nullptr;
  const Stmt& only = *llvm::find_if(block, effective);
  if (isNeighbourLoopOf(only, loop)) return &only;
  if (!isPlainIf(only)) return nullptr;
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

bool sameOffers(const Block& a, const Block& b) {
  const auto alike = [](const Expr& x, const Expr& y) { return x && y ? same(x, y) : x == y; };
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [&](const Stmt& x, const Stmt& y) {
    const bool plain = x.kind == StmtKind::If || x.kind == StmtKind::Assign || x.kind == StmtKind::Update;
    return plain && x.kind == y.kind && x.update == y.update && alike(x.place, y.place) &&
           alike(x.value, y.value) && sameOffers(x.body, y.body) && sameOffers(x.other, y.other);
  });
}

/// Whether the turned loop does on its side just what the giving one does on the other.
bool mirrors(const Stmt& turned, const Stmt& giving) {
  Block taking = turned.body.front().body;
  rewrite(taking, [&](const Expr& expr) {
    if (isUseOf(expr, turned.var)) return use(giving.var);
    return isUseOf(expr, turned.weight) ? use(giving.weight) : nullptr;
  });
  return sameOffers(taking, giving.body);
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
  if (llvm::any_of(unresolved, [&](const Var* var) { return mentions(parts, var); })) return;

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

  if (Stmt both = parts.front().body.front(); guards.empty() && mirrors(turned, both)) {
    both.direction = Direction::Both;
    loop.body = {std::move(both)};
    loop.remarks.emplace_back(
        "turned round: offers go both ways, so on an undirected graph each is made once");
    return;
  }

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

/// The update of an own element by the local, if the statement is one, or stores the local where it differs.
std::optional<Stmt> offerOfLocal(const Stmt& stmt, const Stmt& local, UpdateOp op) {
  if (stmt.kind == StmtKind::Update && stmt.update == op && stmt.var == nullptr && stmt.other.empty() &&
      isUseOf(stmt.value, local.var) &&
      (same(local.value, stmt.place) || same(local.value, identityOf(op, stmt.place->type))))
    return stmt;
  if (!isPlainIf(stmt)) return std::nullopt;
  const std::optional<Comparison> test = comparisonWith(stmt.value, use(local.var));
  Stmt offer = update(op, local.value, use(local.var), stmt.range);
  std::copy_if(stmt.body.begin(), stmt.body.end(), std::back_inserter(offer.body), [&](const Stmt& inner) {
    return inner.kind != StmtKind::Assign || !same(inner.place, offer.place) ||
           !same(inner.value, offer.value);
  });
  const bool differs =
      test && test->op == Op::NotEqual && same(test->other, local.value) && !local.var->type.isFloating();
  return differs && offer.body.size() < stmt.body.size() ? std::optional(offer) : std::nullopt;
}

/// Where the block ends by offering its point the best of the neighbours' values, which it gathered in a
/// local, offers each of them instead. Gives whether it did.
bool offerOneByOne(Block& block, const Stmt& loop) {
  if (block.size() == 1 && block[0].kind == StmtKind::If) return offerOneByOne(block[0].body, loop);
  if (block.size() < 3) return false;
  const Stmt local = block[block.size() - 3];
  Stmt list = block[block.size() - 2];
  if (local.kind != StmtKind::Declare || !local.value || !isNeighbourLoopOf(list, loop)) return false;
  walk(list.body, [&](Stmt& stmt) {
    if (stmt.kind != StmtKind::Assign || !isUseOf(stmt.place, local.var) ||
        (stmt.value->op != Op::Min && stmt.value->op != Op::Max))
      return;
    // With a NaN, the least of two depends on their order.
    const size_t own = isUseOf(stmt.value->operands[0], local.var) || local.var->type.isFloating() ? 0 : 1;
    std::optional<Stmt> offer =
        offerOfLocal(block.back(), local, stmt.value->op == Op::Min ? UpdateOp::Min : UpdateOp::Max);
    if (!offer || !isUseOf(stmt.value->operands[own], local.var) ||
        placeRoot(offer->place)->op != Op::Element ||
        !isUseOf(placeRoot(offer->place)->operands[0], loop.var) || !llvm::all_of(offer->body, setsFlag))
      return;
    offer->value = stmt.value->operands[1 - own];
    stmt = std::move(*offer);
  });
  if (mentions(list, local.var) || !mentions(block[block.size() - 2], local.var)) return false;
  block.resize(block.size() - 3);
  block.push_back(std::move(list));
  return true;
}

/// Others may then see values between an element's first and its last. If the offers are monotone, they do no
/// more with those than they might have with the last.
void turnGatheringRound(Module& module, Stmt& loop) {
  Stmt changed = loop;
  const Effects effects(loop);
  if (effects.any([&](const Access& write) {
        return write.writes() && write.where != Where::Own && write.where != Where::Whole;
      }) ||
      !offerOneByOne(changed.body, changed))
    return;
  turnRound(module, changed);
  std::string whyNot;
  const std::optional<Offers> offers = monotoneOffers(changed, Effects(changed), whyNot);
  if (offers && isConstant(offers->precondition, 1)) loop = std::move(changed);
}

}  // namespace

void pushOffers(Module& module) {
  expandRepeatedLoops(module, [&](Stmt&& loop, Block& out) {
    if (loop.domain == Domain::Points) {
      turnRound(module, loop);
      turnGatheringRound(module, loop);
    }
    out.push_back(std::move(loop));
  });
}

}  // namespace fal::ir
