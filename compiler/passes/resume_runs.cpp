#include <algorithm>
#include <utility>

#include "compiler/ir/region.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/share_lists.h"

namespace fal::ir {
namespace {

Expr intConstant(int64_t value) { return constant(TypeKind::Int, value); }

/// The driver sets the count of turns after which the step asks it again, if there are checkpoints at all.
void pollInStep(Module& module, Region& region) {
  Expr turns;
  std::map<int64_t, int> plans;
  const auto planOf = [&](int64_t savePoint) {
    const auto [entry, isNew] = plans.try_emplace(savePoint, region.sharing.plans.size());
    if (isNew) region.sharing.plans.emplace_back().savePoint = static_cast<int>(savePoint);
    return entry->second;
  };
  expand(region.step.body, [&](Stmt&& stmt, Block& out) {
    if (isAction(stmt, Action::SavePoint)) {
      // The step never stops here, but can be told to go on from here.
      Block entry = {stageAction(Action::RunStage, -2 * planOf(stmt.integer) - 1)};
      for (const Stage& stage : region.stages)
        if (stage.frontier) entry.push_back(stageAction(Action::Rescan, stage.number));
      return out.push_back(ifThen(boolean(false), std::move(entry)));
    }
    if (stmt.kind == StmtKind::Loop && stmt.integer != 0) {
      if (!turns) {
        // It follows the two flags at the head of the state.
        turns = use(module.newVar("turns", TypeKind::UInt));
        turns->var->storage = Storage::State;
        region.state.insert(region.state.begin() + 2, {turns->var, nullptr, nullptr});
      }
      const Expr one = constant(TypeKind::UInt, 1);
      stmt.other.push_back(ifThen(binary(Op::Equal, turns, one),
                                  {stageAction(Action::RunStage, -2 * planOf(stmt.integer) - 2)}));
      stmt.other.push_back(assign(turns, binary(Op::Subtract, binary(Op::Max, turns, one), one)));
    }
    out.push_back(std::move(stmt));
  });
}

/// While `resume` names a save point, `main` only declares its variables on the way there.
class HostResumption {
 public:
  HostResumption(Module& module, Var* resume)
      : module_(module), resume_(use(resume)), running_(binary(Op::Equal, resume_, intConstant(0))) {}

  Block resumable(Block block) {
    const auto end = std::find_if(block.rbegin(), block.rend(), lastSavePointIn).base();
    Block out;
    bool extending = false;
    const auto guard = [&](Block statements) {
      if (!std::exchange(extending, true)) out.push_back(ifThen(running_, {}));
      append(out.back().body, std::move(statements));
    };
    const auto emit = [&](Stmt stmt) {
      extending = false;
      out.push_back(std::move(stmt));
    };
    for (auto next = block.begin(); next != end; ++next) {
      Stmt& stmt = *next;
      const bool declares = stmt.var != nullptr && stmt.var->storage == Storage::Local &&
                            stmt.kind != StmtKind::ForEach && stmt.kind != StmtKind::Scope &&
                            stmt.kind != StmtKind::Exit;
      if (const int64_t last = lastSavePointIn(stmt)) {
        const bool isLast = next + 1 == end;
        Stmt entered = entering(std::move(stmt));
        emit(isLast ? std::move(entered)
                    : ifThen(binary(Op::LessEqual, resume_, intConstant(last)), {std::move(entered)}));
      } else if (stmt.kind == StmtKind::Declare && (declares || stmt.var->type.isProperty())) {
        if (stmt.value && stmt.value->op != Op::Constant)
          stmt.value = ifRunning(stmt.value, zero(stmt.value->type));
        emit(std::move(stmt));
      } else if (declares) {
        emit(declare(stmt.var));
        guard(asAssignment(module_, std::move(stmt)));
      } else {
        guard({std::move(stmt)});
      }
    }
    std::move(end, block.end(), std::back_inserter(out));
    return out;
  }

 private:
  /// They are numbered in the order of the text, so a run that seeks a higher one goes past.
  static int64_t lastSavePointIn(const Stmt& outer) {
    int64_t last = 0;
    walk(outer, [&](const Stmt& stmt) {
      if (stmt.kind == StmtKind::Loop) last = std::max(last, stmt.integer);
      if (stmt.kind == StmtKind::Launch)
        for (const ExchangePlan& plan : stmt.region->sharing.plans)
          last = std::max<int64_t>(last, plan.savePoint);
    });
    return last;
  }

  Expr ifRunning(const Expr& value, const Expr& otherwise) const {
    return makeExpr(Op::Select, value->type, {running_, value, otherwise});
  }
  Expr seeks(int64_t savePoint) const { return binary(Op::Equal, resume_, intConstant(savePoint)); }

  Stmt passing(int64_t number) const {
    const SavePoint& point = module_.savePoints[number - 1];
    Stmt stmt = action(Action::SavePoint, nullptr, {}, point.range);
    stmt.integer = number;
    for (Var* var : point.live) stmt.arguments.push_back(use(var));
    return stmt;
  }

  Stmt entering(Stmt stmt) {
    if (stmt.kind == StmtKind::Launch) return launchedUntilItEnds(std::move(stmt));
    if (stmt.kind == StmtKind::If)
      stmt.value = ifRunning(stmt.value, binary(Op::LessEqual, resume_,
                                                intConstant(lastSavePointIn(ifThen(running_, stmt.body)))));
    stmt.body = resumable(std::move(stmt.body));
    stmt.other = resumable(std::move(stmt.other));
    if (stmt.kind != StmtKind::Loop) return stmt;
    stmt.value = disjunction(negation(running_), stmt.value);
    if (stmt.integer == 0) return stmt;
    const Expr due = makeExpr(Op::SaveIsDue, TypeKind::Bool, {});
    stmt.body.insert(stmt.body.begin(), ifThen(ifRunning(due, seeks(stmt.integer)),
                                               {passing(stmt.integer), assign(resume_, intConstant(0))}));
    return stmt;
  }

  /// A region begins at the save point that `resume` names, and leaves there the one at which it has stopped.
  Stmt launchedUntilItEnds(Stmt launch) const {
    Block body;
    for (const ExchangePlan& plan : launch.region->sharing.plans)
      if (plan.savePoint != 0) body.push_back(ifThen(seeks(plan.savePoint), {passing(plan.savePoint)}));
    launch.arguments = {resume_};
    body.push_back(std::move(launch));
    body.push_back(ifThen(running_, {jump(StmtKind::Break)}));
    return loop(boolean(true), std::move(body));
  }

  Module& module_;
  Expr resume_;
  Expr running_;
};

}  // namespace

void pollInSteps(Module& module) {
  for (const auto& region : module.regions) pollInStep(module, *region);
}

void resumeRuns(Module& module) {
  if (module.savePoints.empty()) return;
  Block& body = module.functions.front().body;
  Var* resume = module.newVar("resume", TypeKind::Int);
  body = HostResumption(module, resume).resumable(std::move(body));
  body.insert(body.begin(), declare(resume, makeExpr(Op::ResumeAt, TypeKind::Int, {})));
}

}  // namespace fal::ir
