#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/analysis/effects.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

/// `value` without `place`, if it is `place` combined with other terms by one operator.
Expr otherTerms(const Expr& value, const Expr& place, UpdateOp op) {
  if (updateOpOf(value) != op) return nullptr;
  for (size_t i = 0; i < (value->op == Op::Subtract ? 1 : 2); ++i) {
    std::vector<Expr> operands = value->operands;
    if (same(operands[i], place))
      return value->op == Op::Subtract ? makeExpr(Op::Negate, value->type, {operands[1]}, value->range)
                                       : operands[1 - i];
    if ((operands[i] = otherTerms(operands[i], place, op))) return withOperands(value, operands);
  }
  return nullptr;
}

/// Equality, whichever way round the operands of sums, products and their like are written.
bool sameValue(const Expr& a, const Expr& b) {
  const std::vector<Expr>& ours = a->operands;
  const std::vector<Expr>& theirs = b->operands;
  if (ours.size() != theirs.size() || !same(withOperands(a, theirs), b)) return false;
  const bool commutes = updateOpOf(a) && a->op != Op::Subtract;
  return std::equal(ours.begin(), ours.end(), theirs.begin(), sameValue) ||
         (commutes && std::equal(ours.begin(), ours.end(), theirs.rbegin(), sameValue));
}

bool isNarrowed(const Expr& value) {
  return value->op == Op::Convert && value->type.isArithmetic() &&
         keepsOrder(value->type, value->operands[0]->type) &&
         value->type.kind < value->operands[0]->type.kind &&
         value->type.isFloating() == value->operands[0]->type.isFloating();
}

/// An offer beyond the range of a narrower integer changes nothing, and must not wrap into it.
Expr withinRange(UpdateOp op, const Expr& offer, const Type& narrow) {
  return combined(op, offer, convert(offer->type, identityOf(op, narrow)), offer->range);
}

/// `place == other` in a wider integer type, with `other` in the place's. It suits a claim, which keeps its
/// test.
std::optional<Comparison> widerEquality(const Expr& test, const Expr& place) {
  if (test->op != Op::Equal || !test->operands[0]->type.isInteger()) return std::nullopt;
  std::optional<Comparison> wide = comparisonWith(test, convert(test->operands[0]->type, place));
  if (!wide || !keepsOrder(place->type, wide->other->type)) return std::nullopt;
  return Comparison{Op::Equal, convert(place->type, wide->other)};
}

/// Whether one block writes what the other touches.
bool interferes(const Block& a, const Block& b) {
  const Stmt first = forEach(Domain::Range, nullptr, nullptr, a, true);
  const Stmt second = forEach(Domain::Range, nullptr, nullptr, b, true);
  const Effects others(second);
  return Effects(first).any([&](const Access& access) {
    return others.writes(access.field) || (access.writes() && others.reads(access.field));
  });
}

class UpdateFinder {
 public:
  UpdateFinder(Module& module, const Stmt& original) : module_(module), effects_(original) {}

  void rewrite(Stmt&& stmt, Block& out) {
    if (stmt.kind == StmtKind::Assign && isOutside(stmt.place) &&
        (findOperator(stmt, out) || findChoice(stmt, out)))
      return;
    if (stmt.kind == StmtKind::If && findGuardedStore(stmt, out)) return;
    if (stmt.kind == StmtKind::If && !stmt.other.empty()) {
      Stmt turned = ifThen(negation(stmt.value), stmt.other, stmt.body, stmt.range);
      if (findGuardedStore(turned, out)) return;
    }
    if (isPlainIf(stmt) && stmt.body.size() == 1 && isPlainIf(stmt.body.front())) {
      const Stmt& inner = stmt.body.front();
      Stmt joined = ifThen(conjunction(stmt.value, inner.value), inner.body, {}, stmt.range);
      if (findGuardedStore(joined, out)) return;
    }
    if (stmt.kind == StmtKind::If) dropImpliedTest(stmt);
    out.push_back(std::move(stmt));
  }

 private:
  bool isOutside(const Expr& place) const {
    return place->type.isScalar() && !effects_.isLocal(placeRoot(place)->var);
  }

  /// Nobody else writes an own field, so it changes only where the two forms mean exactly the same.
  bool isOwn(const Expr& place) const { return effects_.isOwn(fieldOf(place)); }

  /// Whether a store that could be read as an update by `op` is one that sets the iteration's own element
  /// before the others' writes, since those are of another kind.
  bool leads(const Expr& place, UpdateOp op) const {
    const std::vector<Access> accesses = effects_.of(fieldOf(place));
    const auto isThis = [&](const Access& access) { return access.place == place && access.atOwn(); };
    const auto agrees = [&](const Access& access) {
      return access.how == How::Update && access.stmt->update == op;
    };
    return !isOwn(place) && llvm::any_of(accesses, isThis) && llvm::none_of(accesses, agrees);
  }

  /// `x = x + v` and its relatives.
  bool findOperator(const Stmt& store, Block& out) const {
    const Type& type = store.place->type;
    const Expr wide = store.value->op == Op::Convert ? store.value->operands[0] : store.value;
    const std::optional<UpdateOp> op = updateOpOf(wide);
    if (!op || wide->type.isFloating() != type.isFloating()) return false;
    Expr terms = otherTerms(wide, convert(wide->type, store.place), *op);
    if (!terms || ((op == UpdateOp::Multiply || op == UpdateOp::Xor) && leads(store.place, *op)))
      return false;
    if (isExtreme(*op) && type.isInteger() && wide->type != type) {
      if (!keepsOrder(type, wide->type)) return false;
      terms = withinRange(*op, terms, type);
    }
    const bool logical = wide->op == Op::And || wide->op == Op::Or;
    const bool exact =
        !logical && wide->type == type && (wide->operands[0] == terms || wide->operands[1] == terms);
    if (isOwn(store.place) ? !exact : (logical && type.kind != TypeKind::Bool)) return false;
    out.push_back(update(*op, store.place, convert(type, terms), store.range));
    return true;
  }

  /// `x = v < x ? v : x`.
  bool findChoice(const Stmt& store, Block& out) {
    if (store.value->op != Op::Select) return false;
    const std::vector<Expr>& operands = store.value->operands;
    const bool keepsIfTrue = same(operands[1], store.place);
    if (!keepsIfTrue && !same(operands[2], store.place)) return false;
    Stmt guarded = ifThen(keepsIfTrue ? negation(operands[0]) : operands[0],
                          {assign(store.place, operands[keepsIfTrue ? 2 : 1], store.range)}, {}, store.range);
    return findGuardedStore(guarded, out);
  }

  /// The update that a store spells, given one term of the condition over it.
  std::optional<Stmt> updateFor(const Stmt& store, const Expr& term) const {
    std::optional<Stmt> found = updateFor(store, term, store.place, store.value);
    if (found || isOwn(store.place)) return found;
    const Definitions& locals = effects_.definitions();
    return updateFor(store, locals.resolve(term), locals.resolve(store.place), locals.resolve(store.value));
  }

  std::optional<Stmt> updateFor(const Stmt& store, const Expr& test, const Expr& place, Expr value) const {
    // `x == INF || v < x` says no more than its second half.
    if (test->op == Op::Or) {
      const auto isUnset = [&](const Expr& half) {
        const std::optional<Comparison> unset = comparisonWith(half, place);
        return unset && unset->op == Op::Equal && same(unset->other, greatest(place->type));
      };
      const bool first = isUnset(test->operands[0]);
      if (isOwn(place) || (!first && !isUnset(test->operands[1]))) return std::nullopt;
      const Expr half = test->operands[first ? 1 : 0];
      std::optional<Stmt> found = updateFor(store, half, place, value);
      return found && found->update == UpdateOp::Min ? found : std::nullopt;
    }
    std::optional<Comparison> comparison = comparisonWith(test, place);
    if (!comparison) comparison = widerEquality(test, place);
    const bool testsWide = !comparison && isNarrowed(value) && !isOwn(place);
    if (testsWide) {
      value = value->operands[0];
      comparison = comparisonWith(test, convert(value->type, place));
      if (comparison && comparison->op == Op::Equal) return std::nullopt;
    }
    if (!comparison) return std::nullopt;
    const Op op = comparison->op;
    const bool flag = place->type.kind == TypeKind::Bool && comparison->other->op == Op::Constant;
    if (op == Op::Equal || (op == Op::NotEqual && flag)) {
      if (isOwn(place) || usesAny(comparison->other, {placeRoot(place)->var})) return std::nullopt;
      // The winner's value is computed only once it is known to be needed.
      if (anyExpr(value, [&](const Expr& part) { return same(part, place); })) return std::nullopt;
      Stmt claim = update(UpdateOp::Claim, store.place, store.value, store.range);
      claim.arguments = {op == Op::Equal ? comparison->other : negation(comparison->other)};
      return claim;
    }
    const bool strict = test->op != Op::Not && (op == Op::Less || op == Op::Greater);
    if (op == Op::NotEqual || !sameValue(comparison->other, value) || (isOwn(place) && !strict))
      return std::nullopt;
    const UpdateOp extreme = op == Op::Greater || op == Op::GreaterEqual ? UpdateOp::Min : UpdateOp::Max;
    const bool mayWrap = testsWide && value->type.isInteger();
    return update(extreme, store.place,
                  mayWrap ? convert(place->type, withinRange(extreme, value, place->type)) : store.value,
                  store.range);
  }

  /// In `if (v < x) MIN(x, v);` the test adds nothing.
  void dropImpliedTest(Stmt& branch) const {
    if (branch.body.size() != 1 || !branch.other.empty()) return;
    Stmt& inner = branch.body.front();
    if (inner.kind != StmtKind::Update || inner.update == UpdateOp::Claim || !inner.other.empty()) return;
    std::vector<Expr> terms = conjunctsOf(branch.value);
    const std::optional<Stmt> implied = terms.empty() ? std::nullopt : updateFor(inner, terms.back());
    if (!implied || implied->update != inner.update) return;
    inner.value = implied->value;
    terms.pop_back();
    branch.value = allOf(terms);
  }

  /// Whether the store can move up past the statements before it. Declarations that it needs move with it.
  static bool canMoveUp(const Block& before, const Stmt& store, Block& needed, Block& rest) {
    Block users = {store};
    for (auto stmt = before.rbegin(); stmt != before.rend(); ++stmt) {
      if (stmt->kind == StmtKind::Declare && mentions(users, stmt->var)) {
        needed.insert(needed.begin(), *stmt);
        users.push_back(*stmt);
        continue;
      }
      if (escapes(*stmt) || mentions(users, stmt->var) || interferes({*stmt}, users)) return false;
      rest.insert(rest.begin(), *stmt);
    }
    return true;
  }

  /// `if (v < x) { x = v; ... }` and `if (x == c) { x = v; ... }`.
  bool findGuardedStore(Stmt& branch, Block& out) {
    std::vector<Expr> terms = conjunctsOf(branch.value);
    for (auto store = branch.body.begin(); store != branch.body.end(); ++store) {
      if (store->kind != StmtKind::Assign || !isOutside(store->place)) continue;
      for (auto term = terms.begin(); term != terms.end(); ++term) {
        std::optional<Stmt> found = updateFor(*store, *term);
        Block attempt;
        if (!found || leads(store->place, found->update) ||
            !canMoveUp({branch.body.begin(), store}, *store, attempt, found->body))
          continue;
        std::move(store + 1, branch.body.end(), std::back_inserter(found->body));
        // What the test guarded, a claim's value included, may fail where it is false. So it stays before
        // that.
        const bool guards =
            found->update == UpdateOp::Claim ||
            std::any_of(term + 1, terms.end(), [](const Expr& later) { return mayFail(later); });
        if (!guards) terms.erase(term);
        emit(std::move(*found), std::move(attempt), allOf(terms), std::move(branch.other), out);
        return true;
      }
    }
    return false;
  }

  void emit(Stmt found, Block attempt, const Expr& condition, Block otherwise, Block& out) {
    const SourceRange range = found.range;
    found.other = cloned(module_, otherwise);
    attempt.push_back(std::move(found));
    if (isConstant(condition, 1))
      append(out, std::move(attempt));
    else
      out.push_back(ifThen(condition, std::move(attempt), std::move(otherwise), range));
  }

  Module& module_;
  Effects effects_;
};

}  // namespace

void findUpdates(Module& module) {
  expandParallelLoops(module, [&](Stmt&& loop, Block& out) {
    // What a store to the iteration's own element means depends on the updates found at the others.
    for (int turn = 0; turn < 2; ++turn) {
      const Stmt original = loop;
      UpdateFinder finder(module, original);
      expand(loop.body, [&](Stmt&& stmt, Block& inner) { finder.rewrite(std::move(stmt), inner); });
    }
    out.push_back(std::move(loop));
  });
}

}  // namespace fal::ir
