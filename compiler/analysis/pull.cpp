#include "compiler/analysis/pull.h"

#include <llvm/ADT/STLExtras.h>

namespace fal::ir {
namespace {

class OpenCondition {
 public:
  OpenCondition(const Frontier& frontier, const Stmt& inner, const Effects& effects, Var* best)
      : frontier_(frontier), inner_(inner), effects_(effects), best_(best), written_(writtenIn(inner.body)) {}

  Expr of(const Block& block) const {
    Expr open = boolean(false);
    for (const Stmt& stmt : block)
      if (hasEffect(stmt, effects_)) open = disjunction(open, of(stmt));
    return open;
  }

 private:
  Expr of(const Stmt& stmt) const {
    const bool elseActs =
        llvm::any_of(stmt.other, [&](const Stmt& inner) { return hasEffect(inner, effects_); });
    if (elseActs) return boolean(true);
    if (stmt.kind == StmtKind::If) {
      Expr open = of(stmt.body);
      for (const Expr& term : conjunctsOf(effects_.definitions().resolve(stmt.value)))
        open = conjunction(open, known(term, false));
      return open;
    }
    if (stmt.kind != StmtKind::Update) return boolean(true);
    if (stmt.update == UpdateOp::Claim) return known(binary(Op::Equal, stmt.place, stmt.arguments[0]), false);
    return isOffer(stmt)
               ? known(beats(stmt.update, effects_.definitions().resolve(stmt.value), stmt.place), true)
               : boolean(true);
  }

  /// The condition if the neighbour alone decides it, or else true. All keys of a level are that level; other
  /// keys are no better than the best, which bounds only a monotone offer.
  Expr known(Expr condition, bool ofOffer) const {
    if (frontier_.kind == FrontierKind::Level) {
      const Expr& field = frontier_.key->op == Op::Convert ? frontier_.key->operands[0] : frontier_.key;
      condition = substitute(condition, field, convert(field->type, frontier_.level));
    } else if (frontier_.key && ofOffer) {
      condition = substitute(condition, frontier_.key, use(best_));
    }
    condition = trueWhereItFails(condition);
    const bool decided = condition && usesOnly(condition, [&](const Var* var) {
                           return var == inner_.var || var == best_ || var->type.isPointProperty() ||
                                  (!effects_.isLocal(var) && written_.count(var) == 0);
                         });
    return decided ? condition : boolean(true);
  }

  /// A point stays open where the body would overflow, so that a pull fails as a push does. Null if the
  /// condition can fail in another way.
  Expr trueWhereItFails(const Expr& condition) const {
    const VarSet points = {inner_.var};
    Expr safe = withoutChecks(condition, points);
    visit(condition, [&](const Expr& part) {
      if (!safe || part->type.kind != TypeKind::Int || !mayFail(part, points)) return;
      const Expr wide = withoutChecks(part, points);
      const auto beyond = [&](Op side, const Expr& limit) {
        return binary(side, wide, convert(wide->type, limit));
      };
      safe = disjunction(
          disjunction(beyond(Op::Less, least(part->type)), beyond(Op::Greater, greatest(part->type))), safe);
    });
    return safe;
  }

  const Frontier& frontier_;
  const Stmt& inner_;
  const Effects& effects_;
  Var* best_;
  VarSet written_;
};

}  // namespace

Expr openCondition(const Frontier& frontier, const Stmt& inner, const Effects& effects, Var* best,
                   std::string& whyNot) {
  const bool carries = writesOuterLocal(inner.body, effects);
  const bool elsewhere = effects.any([&](const Access& access) {
    // A second loop over the point's neighbours, inside this one, reaches others than its own.
    const bool atNeighbour = access.where == Where::Neighbour &&
                             mentions(effects.definitions().resolve(placeRoot(access.place)), inner.var);
    return access.writes() &&
           (!access.isInLoopOf(inner.var) || (!atNeighbour && access.where != Where::Whole));
  });
  if (carries || elsewhere) {
    whyNot = carries ? "the neighbour loop carries a local from one edge to the next"
                     : "the loop writes more than its neighbours";
    return nullptr;
  }
  Expr open = OpenCondition(frontier, inner, effects, best).of(inner.body);
  if (readsElements(open)) return open;
  whyNot = "whether a neighbour can still change depends on each edge, so a pull could not leave it early";
  return nullptr;
}

}  // namespace fal::ir
