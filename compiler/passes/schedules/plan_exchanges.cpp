#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <deque>

#include "compiler/analysis/merges.h"
#include "compiler/analysis/reach.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

template <class T>
void addOnce(std::vector<T>& list, const T& item) {
  if (!llvm::is_contained(list, item)) list.push_back(item);
}

/// What keeps the candidates is no concern here: the owner of a point that changes does it again.
Stmt withoutActivations(Stmt loop) {
  expand(loop.body, [](Stmt&& stmt, Block& out) {
    const bool idle =
        stmt.kind == StmtKind::If && stmt.body.empty() && stmt.other.empty() && stmt.range.file == 0;
    if (!idle && !isAction(stmt, Action::Activate)) out.push_back(std::move(stmt));
  });
  return loop;
}

struct StageSurvey {
  explicit StageSurvey(Stage& surveyed)
      : stage(surveyed), loop(withoutActivations(surveyed.loop)), effects(loop) {}

  /// The accesses to a variable that may lie outside the partition's own points.
  std::vector<Access> shared(Var* var) const {
    std::vector<Access> accesses = effects.of({var, {}});
    const auto isLocal = [&](const Access& access) {
      return var->type.isPointProperty() &&
             placeInLayout(access, loop) == (visitsMirrors ? Where::Neighbour : Where::Own);
    };
    llvm::erase_if(accesses, isLocal);
    return accesses;
  }

  Stage& stage;
  Stmt loop;
  Effects effects;
  bool visitsMirrors = false;
  ExchangePlan plan;
  /// The point properties that it writes, and those whose mirrors must be up to date for it.
  std::vector<Var*> written;
  std::vector<Var*> mirrored;
};

class Planner {
 public:
  Planner(Module& module, Region& region, int& stageNumbers)
      : module_(module), region_(region), partitioning_(region.partitioning), stageNumbers_(stageNumbers) {}

  /// Notes in `widest` the most that any region asks of each graph.
  void survey(GraphUses& widest) {
    partitioned_ = use(region_.addState(module_, "partitioned", TypeKind::Bool, nullptr, PartitionedPlace));
    again_ = use(region_.addState(module_, "again", TypeKind::Bool, nullptr, AgainPlace));
    fixCounts();
    for (Stage& stage : region_.stages) {
      const StageSurvey& each = surveys_.emplace_back(stage);
      noteStage(stage, each.loop, each.effects, uses_);
    }
    readByStep_ = noteStep(region_.step.body, uses_);
    for (const auto& [graph, use] : uses_)
      if (use.reach > widest[graph].reach) widest[graph] = use;
  }

  void plan(const GraphUses& widest) {
    // A layout of its own would cost a region that runs once more to make and move to than it could save.
    if (llvm::none_of(region_.stages, [](const Stage& stage) { return stage.repeated; }))
      for (const auto& [graph, use] : widest) {
        if (use.reach == uses_[graph].reach) continue;
        uses_[graph].reach = use.reach;
        uses_[graph].reason = "in another kernel " + use.reason;
      }
    for (const auto& [graph, use] : uses_)
      partitioning_.graphs[graph] = {use.reach, use.reason, std::nullopt};
    for (StageSurvey& each : surveys_) chooseMerges(each);
    partitioning_.mirrored = readByStep_;
    for (const StageSurvey& each : surveys_)
      partitioning_.mirrored.insert(each.mirrored.begin(), each.mirrored.end());
    for (StageSurvey& each : surveys_) chooseBroadcasts(each);

    noteStepWrites();
    expand(region_.step.body, [&](Stmt&& stmt, Block& out) {
      if (isAction(stmt, Action::RunStage)) return surround(std::move(stmt), out);
      // Else a partition whose check failed would wait for ever for those that go round.
      if (stmt.kind == StmtKind::Loop && !anyStmt(stmt, isExchange))
        stmt.body.insert(stmt.body.begin(), ifThen(partitioned_, {exchangeAfter(add({}))}));
      out.push_back(std::move(stmt));
    });
    surveys_.clear();
    std::move(receivers_.begin(), receivers_.end(), std::back_inserter(region_.stages));
  }

 private:
  static bool isExchange(const Stmt& stmt) { return isAction(stmt, Action::RunStage) && stmt.stage < 0; }

  /// Each place in the step needs a plan of its own, whose number says where to go on.
  int add(ExchangePlan plan) {
    partitioning_.plans.push_back(std::move(plan));
    return static_cast<int>(partitioning_.plans.size()) - 1;
  }

  /// Partitions must agree on a count that the loop itself changes, or that depends on a point.
  void fixCounts() {
    expand(region_.step.body, [&](Stmt&& stmt, Block& out) {
      if (isAction(stmt, Action::RunStage)) {
        Stmt& loop = region_.stage(stmt.stage).loop;
        const auto ofPoint = [](const Expr& part) { return part->var != nullptr && !part->operands.empty(); };
        if (loop.domain == Domain::Range &&
            (usesAny(loop.arguments[1], writtenIn(loop.body)) || anyExpr(loop.arguments[1], ofPoint))) {
          const Expr count = use(region_.addState(module_, "count", TypeKind::Long));
          out.push_back(assign(count, loop.arguments[1]));
          loop.arguments[1] = count;
        }
      }
      out.push_back(std::move(stmt));
    });
  }

  /// The skeleton's forward lists become those that lead to own points, so no other code may need them.
  std::optional<Direction> sideForMirrors(const StageSurvey& each) {
    const Stmt* inner = each.stage.frontier ? separableEdges(each.loop, each.effects) : nullptr;
    if (inner == nullptr) return std::nullopt;
    const GraphUse& use = uses_[inner->object];
    const int others = (inner->direction == Direction::Out ? use.outUses : use.inUses) - 1;
    if (use.reach == Reach::AllEdges || others > 0 || partitioning_.graphs[inner->object].inbound)
      return std::nullopt;
    return inner->direction;
  }

  void chooseMerges(StageSurvey& each) {
    const std::optional<Direction> side = sideForMirrors(each);
    each.visitsMirrors = side.has_value();
    findMerges(each);
    if (!each.plan.whyTurns.empty()) {
      each.visitsMirrors = false;
      findMerges(each);
      for (Merge& merge : each.plan.merges) merge = mergeInTurns(merge);
    }
    if (each.visitsMirrors) {
      partitioning_.graphs[each.loop.object].inbound = side;
      each.stage.settings.push_back({"FAL_VISITS_MIRRORS"});
    }
    each.plan.visitsMirrors = each.visitsMirrors;
    if (each.stage.tiles) each.mirrored.push_back(each.stage.tiles->values);
    for (const Access& access : each.effects.all()) {
      Var* var = access.field.var;
      const bool partial = llvm::any_of(each.plan.merges, [&](const Merge& merge) {
        return merge.var == var && merge.kind == Merge::Kind::Partial;
      });
      if (var->type.isPointProperty() && !partial && !each.shared(var).empty()) addOnce(each.mirrored, var);
      if (var->type.isPointProperty() && access.writes()) addOnce(each.written, var);
    }
  }

  static void findMerges(StageSurvey& each) {
    each.plan = {};
    each.plan.stage = each.stage.number;
    VarSet seen;
    for (const Access& access : each.effects.all()) {
      if (!seen.insert(access.field.var).second) continue;
      const std::vector<Access> shared = each.shared(access.field.var);
      if (llvm::any_of(shared, [](const Access& use) { return use.writes(); }))
        each.plan.merges.push_back(mergeFor(access.field.var, shared, each.effects, each.plan.whyTurns));
    }
  }

  void chooseBroadcasts(StageSurvey& writer) {
    for (Var* property : writer.written) {
      const auto needsIt = [&](const StageSurvey& reader) {
        const bool later = reader.stage.number > writer.stage.number ||
                           (reader.stage.repeated && writer.stage.repeated) ||
                           (&reader == &writer && !writer.plan.whyTurns.empty());
        return later && llvm::is_contained(reader.mirrored, property);
      };
      if (readByStep_.count(property) != 0 || llvm::any_of(surveys_, needsIt))
        writer.plan.broadcasts.push_back(property);
    }
  }

  /// A store in the step reaches mirrors without the driver's knowing; the next broadcast must know.
  void noteStepWrites() {
    expand(region_.step.body, [&](Stmt&& stmt, Block& out) {
      Var* property = stmt.place ? placeRoot(stmt.place)->var : nullptr;
      if (property != nullptr && property->type.isPointProperty()) partitioning_.patched.insert(property);
      if (partitioning_.mirrored.count(property) != 0) {
        if (!patched_) patched_ = use(region_.addState(module_, "patched", TypeKind::Bool));
        out.push_back(assign(patched_, partitioned_));
        addOnce(refresh_.broadcasts, property);
      }
      out.push_back(std::move(stmt));
    });
  }

  /// A stage that makes a candidate of each point that an exchange changed.
  int addReceiver(const Stage& writer, Var* graph) {
    Var*& inbox = partitioning_.inboxes[graph];
    if (inbox == nullptr)
      inbox =
          module_.newVar(graph->name + "_changed", containerOf(TypeKind::Collection, TypeKind::Int, graph));
    Stage& stage = receivers_.emplace_back();
    stage.number = ++stageNumbers_;
    stage.receives = true;
    stage.activates = writer.activates;
    stage.settings.push_back({"FAL_RECEIVES"});
    Var* index = module_.newVar("i", TypeKind::Long);
    const Expr slot = makeExpr(Op::Convert, TypeKind::Slot, {itemOf(inbox, use(index), writer.loop.range)});
    const Expr point = query(Op::IndexOf, TypeKind::Point, graph, {slot});
    stage.loop = rangeLoop(index, sizeOf(inbox), {}, true, writer.loop.range);
    for (const int reader : writer.activates) {
      stage.loop.body.push_back(stageAction(Action::Activate, reader, {point}));
      stage.loop.body.back().object = region_.stage(reader).loop.object;
    }
    return stage.number;
  }

  Block receiversFor(StageSurvey& each) {
    ExchangePlan& plan = each.plan;
    Block calls;
    if (each.stage.activates.empty()) return calls;
    for (const Merge& merge : plan.merges)
      if (merge.var->type.isPointProperty()) addOnce(plan.activated, merge.var->type.graph);
    for (const Var* property : plan.broadcasts) addOnce(plan.activated, property->type.graph);
    for (Var* graph : plan.activated)
      calls.push_back(stageAction(Action::RunStage, addReceiver(each.stage, graph)));
    return calls;
  }

  /// A repeated sweep over points, whose two parts together do what the whole would.
  bool mayOverlap(const StageSurvey& each) const {
    const ExchangePlan& plan = each.plan;
    const Var* graph = each.loop.object;
    return each.stage.repeated && !each.stage.frontier && each.loop.domain == Domain::Points &&
           partitioning_.of(graph).reach == Reach::Neighbours && plan.whyTurns.empty() &&
           !plan.broadcasts.empty() &&
           llvm::none_of(plan.merges, [](const Merge& merge) { return merge.var->type.isObject(); });
  }

  void surround(Stmt call, Block& out) {
    StageSurvey& each = *llvm::find_if(
        surveys_, [&](const StageSurvey& survey) { return survey.stage.number == call.stage; });
    ExchangePlan& plan = each.plan;
    if (patched_)
      out.push_back(ifThen(patched_, {assign(patched_, boolean(false)), exchangeAfter(add(refresh_))}));
    // Nothing may be printed after a failure in another partition.
    if (anyStmt(each.loop.body, [](const Stmt& stmt) { return isAction(stmt, Action::Print); }))
      out.push_back(ifThen(partitioned_, {exchangeAfter(add({}))}));
    plan.repeats = each.stage.frontier && each.stage.frontier->inOrder != nullptr;
    if (plan.merges.empty() && plan.broadcasts.empty() && !plan.repeats)
      return out.push_back(std::move(call));

    plan.meetsBefore = !plan.whyTurns.empty() || llvm::any_of(plan.merges, needsStart);
    if (mayOverlap(each)) {
      plan.overlapped = each.loop.object;
      plan.meetsBefore = true;
    }
    Block after = receiversFor(each);
    const int number = add(plan);
    after.insert(after.begin(), exchangeAfter(number));
    Block round;
    if (plan.meetsBefore) round.push_back(ifThen(partitioned_, {exchangeBefore(number)}));
    round.push_back(std::move(call));
    round.push_back(ifThen(partitioned_, std::move(after)));
    if (!plan.repeats) return append(out, std::move(round));
    round.insert(round.begin(), assign(again_, boolean(false)));
    out.push_back(assign(again_, boolean(true)));
    out.push_back(loop(again_, std::move(round)));
  }

  Module& module_;
  Region& region_;
  Partitioning& partitioning_;
  int& stageNumbers_;
  std::deque<StageSurvey> surveys_;
  std::vector<Stage> receivers_;
  GraphUses uses_;
  VarSet readByStep_;
  Expr partitioned_;
  Expr again_;
  Expr patched_;
  ExchangePlan refresh_;
};

}  // namespace

void planExchanges(Module& module) {
  int stageNumbers = module.regions.empty() ? 0 : module.regions.back()->stages.back().number;
  std::deque<Planner> planners;
  GraphUses widest;
  for (const auto& region : module.regions)
    planners.emplace_back(module, *region, stageNumbers).survey(widest);
  for (Planner& planner : planners) planner.plan(widest);
}

}  // namespace fal::ir
