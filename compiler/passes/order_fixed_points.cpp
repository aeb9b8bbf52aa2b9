#include <algorithm>

#include "compiler/analysis/offers.h"
#include "compiler/ir/region.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

using Flags = std::map<const Var*, Expr>;

bool isIncrement(const Stmt& stmt) {
  return stmt.kind == StmtKind::Assign && stmt.place->op == Op::Variable && stmt.value->op == Op::Add &&
         same(stmt.value->operands[0], stmt.place) && isConstant(stmt.value->operands[1], 1);
}

/// Follows the scalar code of a repeated loop from one round that changed something to the next.
class RoundCheck {
 public:
  RoundCheck(const Stmt& loop, const Stage& stage, const Effects& effects)
      : stage_(stage), effects_(effects), written_(writtenIn(loop)) {
    const auto self = std::find_if(loop.body.begin(), loop.body.end(), [&](const Stmt& stmt) {
      return isAction(stmt, Action::RunStage) && stmt.integer == stage.number;
    });
    round_.assign(self + 1, loop.body.end());
    append(round_, loop.other);
    round_.push_back(ifThen(negation(loop.value), {jump(StmtKind::Break)}));
    round_.insert(round_.end(), loop.body.begin(), self);
    removeCounters();
  }

  /// What must hold before the loop for its counters never to stop it short of the fixed point.
  Expr precondition = boolean(true);
  /// The counters, and copies of them.
  std::map<const Var*, Var*> counters;

  bool readsCounters() const {
    return std::any_of(counters.begin(), counters.end(),
                       [&](const auto& counter) { return mentions(round_, counter.first); });
  }

  /// Whether the loop surely goes on, given the flags that a change sets.
  bool goesOn(Flags flags, const std::function<bool(const Stmt&)>& harmless) const {
    return passes(round_, flags, harmless);
  }

 private:
  void removeCounters() {
    walk(round_, [&](const Stmt& stmt) {
      if (isIncrement(stmt)) counters[stmt.place->var] = stmt.place->var;
    });
    VarSet stepped;
    expand(round_, [&](Stmt&& stmt, Block& out) {
      const bool copy = stmt.value && stmt.value->op == Op::Variable && counters.count(stmt.value->var) != 0;
      if (copy && stmt.kind == StmtKind::Declare)
        counters[stmt.var] = counters[stmt.value->var];
      else if (copy && stmt.kind == StmtKind::Assign && stmt.place->op == Op::Variable)
        counters[stmt.place->var] = counters[stmt.value->var];
      else if (isAction(stmt, Action::Fail))
        out.push_back(jump(StmtKind::Break));
      else if (!isIncrement(stmt) || !stepped.insert(stmt.place->var).second)
        out.push_back(std::move(stmt));
    });
    replace(round_, [&](const Expr& expr) { return whileCounting(expr); });
  }

  /// A comparison of a counter with a bound, as it stands until the counter gets there.
  Expr whileCounting(const Expr& expr) {
    if (!isComparison(expr->op)) return nullptr;
    for (const Expr& side : expr->operands) {
      const auto counter = counters.find((side->op == Op::Convert ? side->operands[0] : side)->var);
      if (counter == counters.end()) continue;
      const Comparison comparison = *comparisonWith(expr, side);
      const Expr bound = withoutChecks(comparison.other);
      if (!bound || !bound->type.isSigned() || usesAny(bound, written_) || readsElements(bound))
        return nullptr;
      // Offers that never beat their source reach the fixed point along paths of at most n - 1 edges.
      const Expr needed = binary(
          Op::Add, convert(TypeKind::Long, use(counter->second)),
          convert(TypeKind::Long, query(Op::PointCount, TypeKind::Int, stage_.loop.object)), expr->range);
      precondition =
          conjunction(precondition, binary(Op::GreaterEqual, convert(TypeKind::Long, bound),
                                           binary(Op::Subtract, needed, longConstant(1), expr->range)));
      return boolean(comparison.op == Op::Less || comparison.op == Op::LessEqual ||
                     comparison.op == Op::NotEqual);
    }
    return nullptr;
  }

  static Expr evaluate(const Expr& expr, const Flags& flags) {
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
      const bool outcomes[] = {a == b, a != b, a<b, a <= b, a> b, a >= b};
      return boolean(outcomes[static_cast<int>(part->op) - static_cast<int>(Op::Equal)]);
    });
  }

  bool passes(const Block& block, Flags& flags, const std::function<bool(const Stmt&)>& harmless) const {
    for (const Stmt& stmt : block) {
      if (harmless(stmt)) continue;
      const Expr value = stmt.value ? evaluate(stmt.value, flags) : nullptr;
      if (!value || value->op != Op::Constant) return false;
      if (stmt.kind == StmtKind::Assign && stmt.place->op == Op::Variable &&
          !effects_.reads(fieldOf(stmt.place)))
        flags[stmt.place->var] = value;
      else if (stmt.kind != StmtKind::If ||
               !passes(value->integer != 0 ? stmt.body : stmt.other, flags, harmless))
        return false;
    }
    return true;
  }

  const Stage& stage_;
  const Effects& effects_;
  VarSet written_;
  Block round_;
};

class Ordering {
 public:
  Ordering(Module& module, Region& region) : module_(module), region_(region) {}

  void run() {
    Block step = region_.step.body;
    expand(step, [&](Stmt&& stmt, Block& out) {
      if (stmt.kind == StmtKind::Loop)
        for (const Stmt& inner : stmt.body)
          if (isAction(inner, Action::RunStage))
            consider(region_.stage(static_cast<int>(inner.integer)), stmt, out);
      out.push_back(std::move(stmt));
    });
    region_.step.body = std::move(step);
  }

 private:
  void consider(Stage& stage, const Stmt& loop, Block& before) {
    if (!stage.frontier || stage.frontier->kind != FrontierKind::Idempotent) return;
    const Stmt original = stage.loop;
    const Effects effects(original);
    std::string whyNot;
    const std::optional<Offers> offers = monotoneOffers(original, effects, whyNot);
    // Without a precondition the key also serves a pull, whatever the order.
    if (offers && isConstant(offers->precondition, 1)) setKey(stage, *offers);
    const RoundCheck rounds(loop, stage, effects);
    if (offers) whyNot = observer(loop, rounds, *offers, effects);
    if (!whyNot.empty()) {
      stage.loop.remarks.push_back("true rounds: " + whyNot);
      return;
    }
    setKey(stage, *offers);
    Var* inOrder = stage.frontier->inOrder = newState("in_order", TypeKind::Bool, nullptr);
    before.push_back(
        assign(use(inOrder), conjunction(rounds.precondition, withWeightsFromHost(offers->precondition))));
    stage.loop.body = withOrderChecks(original.body, *offers, inOrder);
    stage.loop.remarks.emplace_back(
        "best first: the offers are monotone and nothing observes single rounds, so buckets of adaptive "
        "width take the best values first, for as long as no offer beats its source");
  }

  static void setKey(Stage& stage, const Offers& offers) {
    stage.frontier->key = offers.key;
    stage.frontier->order = offers.order;
  }

  /// How the program could tell rounds apart, or an empty string.
  std::string observer(const Stmt& loop, const RoundCheck& rounds, const Offers& offers,
                       const Effects& effects) {
    if (rounds.readsCounters()) return "the loop uses its count of rounds";
    for (const auto& [counter, source] : rounds.counters)
      if (isReadOutside(counter, loop))
        return "'" + counter->name + "', which counts the rounds, is read after them";
    const auto readsWrites = [&](const Access& read) {
      return !read.writes() && effects.writes(read.field) && !read.field.overlaps(fieldOf(offers.key));
    };
    if (effects.any(readsWrites)) return "the loop reads more of what it writes than its key";

    // Logs of companions are committed once, at the fixed point, as well as after each round.
    VarSet logs;
    const auto harmless = [&](const Stmt& stmt) {
      if (isAction(stmt, Action::Resize)) return logs.count(stmt.object) != 0;
      if (!isAction(stmt, Action::RunStage)) return false;
      const Stmt& other = region_.stage(static_cast<int>(stmt.integer)).loop;
      if (!other.auxiliary || Effects(other).any([&](const Access& write) {
            return write.writes() && effects.reads(write.field);
          }))
        return false;
      logs.insert(other.arguments[1]->var);
      return true;
    };
    if (!rounds.goesOn(flagsSetBy(offers), harmless))
      return "the loop around it does more than go on while something changes";
    const bool adds = effects.any(
        [&](const Access& access) { return access.how == How::Append && logs.count(access.field.var) == 0; });
    return adds ? "each successful offer adds to a collection" : "";
  }

  static Flags flagsSetBy(const Offers& offers) {
    Flags common;
    for (const Stmt* update : offers.updates) {
      Flags flags;
      for (const Stmt& stmt : update->body) {
        const bool sets =
            stmt.kind == StmtKind::Assign && stmt.place->op == Op::Variable && stmt.value->op == Op::Constant;
        if (sets && (update == offers.updates.front() || common.count(stmt.place->var) != 0))
          flags[stmt.place->var] = stmt.value;
      }
      common = std::move(flags);
    }
    return common;
  }

  bool isReadOutside(const Var* counter, const Stmt& loop) {
    const auto reads = [](const Block& block, const Var* var) {
      int count = 0;
      walk(block, [&](const Stmt& stmt) {
        for (const Expr& expr : exprsOf(stmt)) count += expr != stmt.place && mentions(expr, var) ? 1 : 0;
      });
      return count;
    };
    int inRegion = 0;
    for (const Block* block : region_.blocks()) inRegion += reads(*block, counter);
    for (const Stage& stage : region_.stages)
      for (const Expr& bound : stage.loop.arguments) inRegion += mentions(bound, counter) ? 1 : 0;
    if (inRegion > reads({loop}, counter)) return true;

    const auto shared = std::find_if(region_.state.begin(), region_.state.end(),
                                     [&](const StateVar& each) { return each.var == counter; });
    const Var* result = shared != region_.state.end() ? shared->result : nullptr;
    for (const auto& other : module_.regions)
      for (const StateVar& each : other->state)
        if (other.get() != &region_ && each.first && mentions(each.first, result)) return true;
    return std::any_of(module_.functions.begin(), module_.functions.end(),
                       [&](const Function& function) { return reads(function.body, result) > 0; });
  }

  Var* newState(const std::string& name, const Type& type, Expr first) {
    Var* var = module_.newVar(name, type);
    var->storage = Storage::State;
    region_.state.push_back({var, std::move(first), nullptr});
    return var;
  }

  Expr withWeightsFromHost(const Expr& condition) {
    return rewrite(condition, [&](const Expr& part) {
      return part->op == Op::LeastWeight || part->op == Op::GreatestWeight
                 ? use(newState("extreme_weight", part->type, part))
                 : nullptr;
    });
  }

  /// An offer that beats its source ends the order. Only those that succeed need the test.
  Block withOrderChecks(const Block& block, const Offers& offers, Var* inOrder) {
    Block out;
    for (const Stmt& original : block) {
      Stmt stmt = original;
      stmt.body = withOrderChecks(original.body, offers, inOrder);
      stmt.other = withOrderChecks(original.other, offers, inOrder);
      if (std::find(offers.updates.begin(), offers.updates.end(), &original) != offers.updates.end()) {
        if (stmt.value->op != Op::Variable) stmt.value = named(module_, out, "offer", stmt.value);
        stmt.body.push_back(
            ifThen(beats(offers.order, stmt.value, offers.key), {assign(use(inOrder), boolean(false))}));
      }
      out.push_back(std::move(stmt));
    }
    return out;
  }

  Module& module_;
  Region& region_;
};

}  // namespace

void orderFixedPoints(Module& module) {
  for (const auto& region : module.regions) Ordering(module, *region).run();
}

}  // namespace fal::ir
