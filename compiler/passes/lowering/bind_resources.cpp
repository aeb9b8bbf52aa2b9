#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/analysis/values.h"
#include "compiler/ir/region.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

using Kind = Binding::Kind;

class Binder {
 public:
  explicit Binder(Region& region) : region_(region) {
    for (const Block* block : region.blocks()) private_.merge(declaredIn(*block));
  }

  void run() {
    for (const Stage& stage : region_.stages) {
      Var* graph = stage.loop.object;
      if (graph != nullptr) need(graph, stage.parts);
      if (stage.frontier) region_.bindings.push_back({Kind::Candidates, graph, {}, &stage});
      if (stage.tiles)
        region_.bindings.push_back(
            {stage.tiles->direction == Direction::In ? Kind::InTiles : Kind::OutTiles, graph, {}, &stage});
    }
    for (const Block* block : region_.blocks()) {
      visit(*block, [&](const Expr& expr) { bindExpression(*expr); });
      walk(*block, [&](const Stmt& stmt) { bindStatement(stmt); });
    }
  }

 private:
  Binding& bindingOf(Var* object, const std::vector<Kind>& kinds) {
    for (Binding& binding : region_.bindings)
      if (binding.object == object && llvm::is_contained(kinds, binding.kind)) return binding;
    return region_.bindings.emplace_back(Binding{kinds.front(), object});
  }

  void need(Var* graph, std::set<GraphPart> parts) { bindingOf(graph, {Kind::Graph}).parts.merge(parts); }

  void access(Var* store, Kind kind) {
    if (private_.count(store) != 0) {
      bindingOf(store, {Kind::PrivateBags});
      return;
    }
    if (store->type.isPointProperty()) need(store->type.graph, {});
    Binding& binding = bindingOf(store, {Kind::Reads, Kind::Writes, Kind::Grows});
    binding.kind = std::max(binding.kind, kind);
  }

  void bindExpression(const ExprNode& expr) {
    if (expr.var == nullptr || !expr.var->type.isObject()) return;
    if (expr.var->type.kind == TypeKind::Graph)
      need(expr.var, partsFor(expr));
    else
      access(expr.var, Kind::Reads);
    if (expr.op == Op::Marked) bindingOf(expr.var, {Kind::Marks});
  }

  void bindStatement(const Stmt& stmt) {
    if (isNeighbourLoop(stmt))
      need(stmt.object,
           partsFor(stmt.direction, mentions(stmt.body, stmt.edge), mentions(stmt.body, stmt.weight)));
    if (stmt.kind == StmtKind::Declare && stmt.var->type.isObject()) access(stmt.var, Kind::Grows);
    if (isAction(stmt, Action::Mark)) bindingOf(stmt.object, {Kind::Marks});
    for (const Expr& place : placesWrittenBy(stmt))
      if (Var* root = placeRoot(place)->var; root->type.isObject()) access(root, Kind::Writes);
    const bool grows = isAction(stmt, Action::Append) ||
                       (isAction(stmt, Action::Resize) && !isConstant(stmt.arguments[0], 0));
    for (Var* object : objectsChangedBy(stmt)) access(object, grows ? Kind::Grows : Kind::Writes);
  }

  Region& region_;
  VarSet private_;
};

/// The graphs whose weights are read, written out, or passed on to a graph whose weights are.
VarSet weightedGraphs(const Module& module) {
  VarSet weighted;
  std::vector<std::pair<const Var*, const Var*>> derived;
  const auto noteExpression = [&](const Expr& expr) {
    if (expr->op == Op::EdgeWeight || expr->op == Op::LeastWeight || expr->op == Op::GreatestWeight)
      weighted.insert(expr->var);
  };
  for (const auto& region : module.regions) {
    for (const StateVar& shared : region->state)
      if (shared.first) visit(shared.first, noteExpression);
    for (const Binding& binding : region->bindings)
      if (binding.parts.count(GraphPart::OutWeights) + binding.parts.count(GraphPart::InWeights) > 0)
        weighted.insert(binding.object);
  }
  for (const Function& function : module.functions) {
    visit(function.body, noteExpression);
    walk(function.body, [&](const Stmt& stmt) {
      if (isAction(stmt, Action::Write) || mentions(stmt.body, stmt.weight)) weighted.insert(stmt.object);
      if (isAction(stmt, Action::Copy) || isAction(stmt, Action::Subgraph))
        derived.emplace_back(stmt.object, stmt.arguments[0]->var);
      if (isAction(stmt, Action::Output) || isAction(stmt, Action::Intrinsic))
        for (const Expr& argument : stmt.arguments) weighted.insert(argument->var);
    });
  }
  for (size_t known = 0; known != weighted.size();) {
    known = weighted.size();
    for (const auto& [copy, source] : derived)
      if (weighted.count(copy) != 0) weighted.insert(source);
  }
  return weighted;
}

}  // namespace

void bindResources(Module& module) {
  for (const auto& region : module.regions) {
    Binder(*region).run();
    // A changed graph finds its way between arcs and edges by these.
    for (Binding& binding : region->bindings)
      if (module.changesGraphs && binding.kind == Kind::Graph &&
          region->partitioning.of(binding.object).reach == Reach::AllEdges)
        binding.parts.insert({GraphPart::OutBounds, GraphPart::OutEnds, GraphPart::Indices,
                              GraphPart::OutEdges, GraphPart::EdgeRecords});
  }
  module.weighted = weightedGraphs(module);
}

}  // namespace fal::ir
