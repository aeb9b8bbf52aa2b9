#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "compiler/ir/dump.h"
#include "compiler/ir/region.h"
#include "compiler/pipeline.h"

namespace fal {
namespace {

std::string layoutOf(const ir::Var* graph, const ir::GraphHolding& holding) {
  constexpr const char* holdings[] = {"its own points with their edges, and mirrors of their neighbours",
                                      "its own points with their edges, and mirrors of all other points",
                                      "a replica of all points and edges"};
  return fmt::format("  of '{}', each partition holds {}{}\n", graph->name,
                     holdings[static_cast<int>(holding.reach)],
                     holding.reason.empty() ? "" : ", since " + holding.reason);
}

std::string exchangeOf(const ir::Merge& merge) {
  using Kind = ir::Merge::Kind;
  const std::string name = "'" + merge.var->name + "'";
  const std::string by = " by " + ir::toString(merge.op);
  const bool stored = merge.kind == Kind::Store || merge.kind == Kind::Flag;
  if (merge.kind == Kind::Append) return "share the items that each partition added to " + name;
  if (merge.kind == Kind::Union) return "share the unions that each partition made in " + name;
  if (merge.var->type.isPointProperty())
    return "reduce " + name + (stored ? "" : by) + ": the loop changes mirrors, which go to their owners";
  if (merge.var->type.isObject()) return "share the changes to " + name + ", which is replicated";
  return "combine " + name + (stored ? ": a partition that stored it wins" : by);
}

std::vector<std::string> exchangesOf(const ir::Region& region, const ir::Stage& stage) {
  const std::vector<ir::ExchangePlan>& plans = region.partitioning.plans;
  const auto plan =
      llvm::find_if(plans, [&](const ir::ExchangePlan& each) { return each.stage == stage.number; });
  if (plan == plans.end()) return {"nothing is sent"};
  std::vector<std::string> lines;
  if (!plan->whyTurns.empty()) lines.push_back("partitions take turns: " + plan->whyTurns);
  if (plan->visitsMirrors)
    lines.emplace_back("each edge is followed where its far end is owned, so no mirror is written");
  if (plan->repeats) lines.emplace_back("many local rounds for each exchange, since their order is free");
  for (const ir::Merge& merge : plan->merges) lines.push_back(exchangeOf(merge));
  for (const ir::Var* property : plan->broadcasts)
    lines.push_back("broadcast '" + property->name + "' where it changed: its mirrors are used later");
  if (plan->overlapped != nullptr)
    lines.emplace_back("on ranks, the boundary runs first and is sent while the interior runs");
  return lines;
}

std::string headingOf(SourceRange range, const Sources& sources) {
  const SourcePosition position = sources.position(range);
  return fmt::format("\n  {}:{}: {}\n", position.path, position.line, sources.lineText(range));
}

std::string explainStage(const ir::Region& region, const ir::Stage& stage, const Sources& sources) {
  std::string text = headingOf(stage.loop.range, sources);
  for (const std::string& effect : stage.effects) text += "    " + effect + '\n';
  if (stage.loop.commits) text += "    * commits the writes that the loop before it put off\n";
  for (const std::string& remark : stage.loop.remarks) text += "    * " + remark + '\n';
  for (const std::string& exchange : exchangesOf(region, stage)) text += "    > " + exchange + '\n';
  return text;
}

}  // namespace

std::string explain(const ir::Module& module, const Sources& sources) {
  if (module.regions.empty()) return "The program has no parallel loop.\n";
  std::string text;
  for (const auto& region : module.regions) {
    text += fmt::format("kernel {}\n", region->number);
    for (const ir::Binding& binding : region->bindings)
      if (binding.kind == ir::Binding::Kind::Graph)
        text += layoutOf(binding.object, region->partitioning.of(binding.object));
    for (const ir::Stage& stage : region->stages)
      if (!stage.receives) text += explainStage(*region, stage, sources);
    if (region != module.regions.back()) text += '\n';
  }
  if (!module.savePoints.empty()) text += "\ncheckpoints\n";
  for (const ir::SavePoint& point : module.savePoints) {
    text += headingOf(point.range, sources) + "    saves";
    for (const ir::Var* var : point.live) text += (var == point.live.front() ? " " : ", ") + var->name;
    text += '\n';
  }
  return text;
}

}  // namespace fal
