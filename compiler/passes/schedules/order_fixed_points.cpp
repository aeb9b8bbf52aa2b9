
#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/offers.h"
#include "compiler/analysis/rounds.h"
#include "compiler/ir/region.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

class Ordering {
 public:
  Ordering(Module& module, Region& region) : module_(module), region_(region) {}

  void run() {
    Block step = region_.step.body;
    expand(step, [&](Stmt&& stmt, Block& out) {
      if (stmt.kind == StmtKind::Loop)
        for (const Stmt& inner : stmt.body)
          if (isAction(inner, Action::RunStage)) consider(region_.stage(inner.stage), stmt, out);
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
    Var* inOrder = stage.frontier->inOrder = region_.addState(module_, "in_order", TypeKind::Bool);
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
      const Stmt& other = region_.stage(stmt.stage).loop;
      if (!other.commits || Effects(other).any([&](const Access& write) {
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
        if (setsFlag(stmt) && (update == offers.updates.front() || common.count(stmt.place->var) != 0))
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

    const auto shared =
        llvm::find_if(region_.state, [&](const StateVar& each) { return each.var == counter; });
    const Var* result = shared != region_.state.end() ? shared->result : nullptr;
    for (const auto& other : module_.regions)
      for (const StateVar& each : other->state)
        if (other.get() != &region_ && each.first && mentions(each.first, result)) return true;
    return llvm::any_of(module_.functions,
                        [&](const Function& function) { return reads(function.body, result) > 0; });
  }

  Expr withWeightsFromHost(const Expr& condition) {
    return rewrite(condition, [&](const Expr& part) {
      return part->op == Op::LeastWeight || part->op == Op::GreatestWeight
                 ? use(region_.addState(module_, "extreme_weight", part->type, part))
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
      if (llvm::is_contained(offers.updates, &original)) {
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
