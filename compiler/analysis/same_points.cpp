#include "compiler/analysis/same_points.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/ir/walk.h"

namespace fal::ir {
namespace {

bool derivesGraph(const Stmt& stmt) {
  return isAction(stmt, Action::Subgraph) ||
         (isAction(stmt, Action::Copy) && stmt.object->type.kind == TypeKind::Graph);
}

bool changesPoints(const Stmt& stmt) {
  return derivesGraph(stmt) || isAction(stmt, Action::Read) || isAction(stmt, Action::AddPoint) ||
         isAction(stmt, Action::DelPoint);
}

/// Whether the statement touches the graph's points or their properties.
bool usesPointsOf(const Stmt& stmt, const Var* graph) {
  bool uses = mentions(stmt, graph);
  visit(Block{stmt},
        [&](const Expr& expr) { uses |= expr->op == Op::Element && expr->var->type.graph == graph; });
  return uses;
}

}  // namespace

SamePoints::SamePoints(const Module& module) {
  const bool callsMayChange = llvm::any_of(llvm::drop_begin(module.functions), [](const Function& function) {
    return anyStmt(function.body, changesPoints);
  });
  for (const Function& function : module.functions) scan(function.body, callsMayChange);
}

void SamePoints::scan(const Block& block, bool callsMayChange) {
  for (auto declared = block.begin(); declared != block.end(); ++declared) {
    scan(declared->body, callsMayChange);
    scan(declared->other, callsMayChange);
    const Var* copy = declaredBy(*declared);
    if (copy == nullptr || copy->type.kind != TypeKind::Graph || copy->storage != Storage::Local) continue;
    const auto made =
        std::find_if(declared + 1, block.end(), [&](const Stmt& stmt) { return usesPointsOf(stmt, copy); });
    if (made == block.end() || !derivesGraph(*made) || made->object != copy) continue;
    const Var* origin = made->arguments[0]->var;
    const auto parts = [&](const Stmt& stmt) {
      return stmt.kind == StmtKind::Call
                 ? callsMayChange
                 : changesPoints(stmt) && (stmt.object == copy || stmt.object == origin);
    };
    if (origin != copy &&
        std::none_of(made + 1, block.end(), [&](const Stmt& stmt) { return anyStmt(stmt, parts); }))
      origins_[copy] = origin;
  }
}

const Var* SamePoints::originOf(const Var* graph) const {
  const auto found = origins_.find(graph);
  return found != origins_.end() ? originOf(found->second) : graph;
}

}  // namespace fal::ir
