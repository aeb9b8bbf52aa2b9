#include <map>

#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

/// The driver sets the count of turns after which the step asks it again, if there are checkpoints at all.
void pollInStep(Module& module, Region& region) {
  Expr turns;
  std::map<int, int> plans;
  const auto planOf = [&](int savePoint) {
    const auto [entry, isNew] = plans.try_emplace(savePoint, region.partitioning.plans.size());
    if (isNew) region.partitioning.plans.emplace_back().savePoint = savePoint;
    return entry->second;
  };
  expand(region.step.body, [&](Stmt&& stmt, Block& out) {
    if (isAction(stmt, Action::SavePoint)) {
      // The step never stops here, but can be told to go on from here.
      Block entry = {exchangeBefore(planOf(stmt.savePoint))};
      for (const Stage& stage : region.stages)
        if (stage.frontier) entry.push_back(stageAction(Action::Rescan, stage.number));
      return out.push_back(ifThen(boolean(false), std::move(entry)));
    }
    if (stmt.kind == StmtKind::Loop && stmt.savePoint != 0) {
      if (!turns) turns = use(region.addState(module, "turns", TypeKind::UInt, nullptr, TurnsPlace));
      const Expr one = constant(TypeKind::UInt, 1);
      stmt.other.push_back(ifThen(binary(Op::Equal, turns, one), {exchangeAfter(planOf(stmt.savePoint))}));
      stmt.other.push_back(assign(turns, binary(Op::Subtract, binary(Op::Max, turns, one), one)));
    }
    out.push_back(std::move(stmt));
  });
}

}  // namespace

void pollInSteps(Module& module) {
  for (const auto& region : module.regions) pollInStep(module, *region);
}

}  // namespace fal::ir
