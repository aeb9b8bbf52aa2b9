#include "codegen/source_lines.h"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/c_printer.h"

namespace fal::codegen {
namespace {

int neighbourLoopDepth(const ir::Block& block) {
  int deepest = 0;
  for (const ir::Stmt& stmt : block) {
    deepest = std::max({deepest, neighbourLoopDepth(stmt.body) + (isNeighbourLoop(stmt) ? 1 : 0),
                        neighbourLoopDepth(stmt.other)});
  }
  return deepest;
}

const char* edgesOf(const ir::Stage& stage) {
  int depth = 0;
  for (const ir::Function& function : stage.functions)
    depth = std::max(depth, neighbourLoopDepth(function.body));
  const bool skeletonWalks =
      stage.parts.count(ir::GraphPart::OutEnds) + stage.parts.count(ir::GraphPart::InEnds) > 0;

  if (depth == 0 && !skeletonWalks && !stage.tiles) return "None";
  if (depth > 1 || stage.loop.domain != ir::Domain::Points) return "Unknown";
  return stage.frontier ? "OfCandidates" : "All";
}

}  // namespace

std::string sourceLine(const Vocabulary& vocabulary, SourceRange range) {
  return stringLiteral(vocabulary.placeAndLine(range));
}

std::string lineTable(const ir::Module& module, const Vocabulary& vocabulary) {
  std::string text =
      "// For --profile and --trace: the line of each kernel, stage and exchange.\nconst SourceLine lines[] "
      "= {\n";
  for (const auto& region : module.regions) {
    const auto add = [&](int stage, SourceRange range, const std::string& rest = "") {
      text += fmt::format("    {{\"{}\", {}, {}{}}},\n", regionName(*region), stage,
                          sourceLine(vocabulary, range), rest);
    };
    add(0, region->range);
    for (const ir::Stage& stage : region->stages)
      add(stage.number, stage.loop.range,
          fmt::format(", SourceLine::Edges::{}, {}", edgesOf(stage), region->bindingOf(stage.loop.object)));
    int number = 0;
    for (const ir::ExchangePlan& plan : region->partitioning.plans)
      add(--number, plan.stage != 0 ? region->stage(plan.stage).loop.range : region->range);
  }
  return text + "    {},\n};\n";
}

bool takesLong(const ir::Stmt& stmt) {
  if (stmt.kind != ir::StmtKind::Action || stmt.var != nullptr) return false;
  switch (stmt.action) {
    case ir::Action::Intrinsic: return stmt.text != "output";
    case ir::Action::Sort:
    case ir::Action::Write:
    case ir::Action::MakeUndirected:
    case ir::Action::MakeSimple:
    case ir::Action::MergeEdges:
    case ir::Action::Subgraph: return true;
    default: return false;
  }
}

}  // namespace fal::codegen
