#include "compiler/analysis/offers.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/ir/dump.h"

namespace fal::ir {
namespace {

/// How a value goes as the key rises. False is less than true.
enum class Trend { Steady, Rises, Falls, Unknown };

Trend opposite(Trend trend) {
  if (trend == Trend::Rises) return Trend::Falls;
  return trend == Trend::Falls ? Trend::Rises : trend;
}

Trend together(Trend a, Trend b) {
  if (a == Trend::Steady || a == b) return b;
  return b == Trend::Steady ? a : Trend::Unknown;
}

class TrendAnalysis {
 public:
  TrendAnalysis(const Stmt& loop, const Effects& effects, Expr key)
      : effects_(effects), key_(std::move(key)), written_(writtenIn(loop.body)) {
    walk(loop.body, [&](const Stmt& stmt) {
      if (stmt.weight != nullptr) graphOfWeight_[stmt.weight] = stmt.object;
      // A local that matching cannot see through may depend on the key in any way.
      if (stmt.kind != StmtKind::ForEach) written_.insert(stmt.var);
    });
  }

  Expr precondition = boolean(true);

  Trend of(const Expr& expr) {
    if (same(expr, key_)) return Trend::Rises;
    if (!usesAny(expr, written_)) return Trend::Steady;
    const std::vector<Expr>& operands = expr->operands;
    const bool wraps = expr->type.isInteger() && !expr->type.isSigned();
    switch (expr->op) {
      case Op::Add: return wraps ? Trend::Unknown : together(of(operands[0]), of(operands[1]));
      case Op::Subtract: return wraps ? Trend::Unknown : together(of(operands[0]), opposite(of(operands[1])));
      case Op::Min:
      case Op::Max:
      case Op::And:
      case Op::Or: return together(of(operands[0]), of(operands[1]));
      case Op::Greater:
      case Op::GreaterEqual: return together(of(operands[0]), opposite(of(operands[1])));
      case Op::Less:
      case Op::LessEqual: return together(opposite(of(operands[0])), of(operands[1]));
      case Op::Not: return opposite(of(operands[0]));
      case Op::Equal: return ofEquality(operands);
      case Op::NotEqual: return opposite(ofEquality(operands));
      case Op::Multiply: return wraps ? Trend::Unknown : ofProduct(operands);
      case Op::Divide: return wraps ? Trend::Unknown : ofQuotient(operands);
      case Op::Convert: return keepsOrder(operands[0]->type, expr->type) ? of(operands[0]) : Trend::Unknown;
      default: return Trend::Unknown;
    }
  }

 private:
  /// Only the ends of a type's range are reached from one side.
  Trend ofEquality(const std::vector<Expr>& operands) {
    if (same(operands[1], greatest(operands[1]->type))) return of(operands[0]);
    return same(operands[1], least(operands[1]->type)) ? opposite(of(operands[0])) : Trend::Unknown;
  }

  Trend ofProduct(const std::vector<Expr>& operands) {
    const size_t factor = usesAny(operands[0], written_) ? 1 : 0;
    const Expr holds = usesAny(operands[factor], written_) ? nullptr : notNegativeIf(operands[factor]);
    if (!holds) return Trend::Unknown;
    precondition = conjunction(precondition, holds);
    return of(operands[1 - factor]);
  }

  Trend ofQuotient(const std::vector<Expr>& operands) {
    const Expr& divisor = operands[1];
    const Expr lightest = usesAny(divisor, written_) ? nullptr : atWeight(Op::LeastWeight, divisor);
    if (!lightest && !isKnown(divisor)) return Trend::Unknown;
    for (const Expr& value :
         {lightest ? lightest : divisor, lightest ? atWeight(Op::GreatestWeight, divisor) : divisor})
      if (value->op != Op::Constant || (value->real <= 0 && value->integer <= 0))
        precondition = conjunction(precondition, binary(Op::Greater, value, zero(value->type)));
    return of(operands[0]);
  }

  bool isKnown(const Expr& value) const { return effects_.isUniform(value) && !mayFail(value); }

  /// The value at the least or the greatest weight, if it only rises or only falls with the weight; or null.
  Expr atWeight(Op extreme, const Expr& expr) const {
    if (!expr->type.isFloating()) return nullptr;
    std::vector<Expr> operands = expr->operands;
    const auto graph = graphOfWeight_.find((expr->op == Op::Convert ? operands[0] : expr)->var);
    if (graph != graphOfWeight_.end())
      return convert(expr->type, query(extreme, TypeKind::Double, graph->second));
    const Op op = expr->op;
    // Doubles add and subtract `int`s exactly.
    if (op == Op::Convert && operands[0]->type.kind == TypeKind::Int &&
        (operands[0]->op == Op::Add || operands[0]->op == Op::Subtract)) {
      const std::vector<Expr>& terms = operands[0]->operands;
      const Expr exact = atWeight(extreme, binary(operands[0]->op, convert(TypeKind::Double, terms[0]),
                                                  convert(TypeKind::Double, terms[1])));
      return exact ? convert(expr->type, exact) : nullptr;
    }
    const bool commutes = op == Op::Add || op == Op::Multiply || op == Op::Min || op == Op::Max;
    const bool second = (commutes || op == Op::Subtract) && isKnown(operands[0]);
    const bool first = op == Op::Convert || op == Op::Negate ||
                       ((commutes || op == Op::Subtract || op == Op::Divide) && isKnown(operands[1]));
    if (!first && !second) return nullptr;
    Expr& varying = operands[first ? 0 : 1];
    varying = atWeight(extreme, varying);
    return varying ? withOperands(expr, std::move(operands)) : nullptr;
  }

  /// A condition on the weights and the scalars under which the value is never negative, or null.
  Expr notNegativeIf(const Expr& expr) const {
    const std::vector<Expr>& operands = expr->operands;
    const auto notNegative = [](const Expr& value) {
      return binary(Op::GreaterEqual, value, zero(value->type));
    };
    if (expr->op == Op::Constant && expr->real >= 0 && expr->integer >= 0) return boolean(true);
    if (expr->op == Op::Abs ||
        (expr->op == Op::Math && (expr->text == "exp" || expr->text == "sqrt" || expr->text == "fabs")))
      return boolean(true);
    if (isKnown(expr)) return notNegative(expr);
    if (expr->type.isInteger() && !expr->type.isSigned()) return boolean(true);
    const Expr real = expr->type.isInteger() ? convert(TypeKind::Double, expr) : expr;
    if (const Expr lightest = atWeight(Op::LeastWeight, real))
      return conjunction(notNegative(lightest), notNegative(atWeight(Op::GreatestWeight, real)));
    if (expr->op == Op::Remainder || (expr->op == Op::Math && expr->text == "pow"))
      return notNegativeIf(operands[0]);
    if (expr->op == Op::Subtract && operands[0]->op == Op::Constant && operands[1]->op == Op::Remainder) {
      const Expr& modulus = operands[1]->operands[1];
      if (modulus->op == Op::Constant && modulus->integer > 0 && modulus->integer - 1 <= operands[0]->integer)
        return boolean(true);
    }
    const bool keepsSign = expr->op == Op::Add || expr->op == Op::Multiply || expr->op == Op::Divide ||
                           expr->op == Op::Min || expr->op == Op::Max ||
                           (expr->op == Op::Convert && expr->type.isFloating());
    if (!keepsSign) return nullptr;
    Expr all = boolean(true);
    for (const Expr& operand : operands) {
      const Expr holds = notNegativeIf(operand);
      if (!holds) return nullptr;
      all = conjunction(all, holds);
    }
    return all;
  }

  const Effects& effects_;
  Expr key_;
  VarSet written_;
  std::map<const Var*, Var*> graphOfWeight_;
};

/// `place` at another point.
Expr placeAt(const Expr& place, const Expr& point) {
  std::vector<Expr> operands = place->operands;
  operands[0] = place->op == Op::Element ? point : placeAt(operands[0], point);
  return withOperands(place, std::move(operands));
}

}  // namespace

std::optional<Offers> monotoneOffers(const Stmt& loop, const Effects& effects, std::string& whyNot) {
  std::vector<Access> updates;
  std::copy_if(effects.all().begin(), effects.all().end(), std::back_inserter(updates),
               [](const Access& access) { return access.how == How::Update; });
  whyNot = "its updates are not all one MIN or MAX of one field at a neighbour";
  if (updates.empty() || updates[0].where != Where::Neighbour ||
      placeRoot(updates[0].place)->op != Op::Element)
    return std::nullopt;
  // The key is read wherever a candidate is, so a property of another graph may lack it.
  if (const Expr& at = placeRoot(updates[0].place)->operands[0];
      at->op == Op::PointAt && at->var != loop.object)
    return std::nullopt;
  Offers offers{placeAt(updates[0].place, use(loop.var)), updates[0].stmt->update, {}, nullptr};
  if (!isExtreme(offers.order) || offers.key->type.kind == TypeKind::Bool || mayFail(offers.key, {loop.var}))
    return std::nullopt;

  TrendAnalysis trends(loop, effects, offers.key);
  const auto goes = [&](const Expr& expr, Trend trend) {
    return together(trends.of(effects.definitions().resolve(expr)), trend) == trend;
  };
  const Trend admits = offers.order == UpdateOp::Min ? Trend::Falls : Trend::Rises;
  for (const Access& update : updates) {
    if (update.where != Where::Neighbour || update.stmt->update != offers.order ||
        !same(placeAt(update.place, use(loop.var)), offers.key))
      return std::nullopt;
    const auto isMonotone = [&](const Enclosure& outer) {
      const Stmt& stmt = *outer.stmt;
      if (stmt.kind == StmtKind::If) return goes(stmt.value, outer.inBody ? admits : opposite(admits));
      return isNeighbourLoopOf(stmt, loop) && !jumpsOut(stmt.body, StmtKind::Break) &&
             !jumpsOut(stmt.body, StmtKind::Continue);
    };
    if (!goes(update.stmt->value, Trend::Rises) || jumpsOut(loop.body, StmtKind::Continue) ||
        !llvm::all_of(update.context, isMonotone)) {
      whyNot = "a better " + asWritten(offers.key) + " is not known to make better offers";
      return std::nullopt;
    }
    offers.updates.push_back(update.stmt);
  }
  offers.precondition = trends.precondition;
  return offers;
}

}  // namespace fal::ir
