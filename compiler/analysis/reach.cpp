#include "compiler/analysis/reach.h"

#include <llvm/ADT/STLExtras.h>

namespace fal::ir {
namespace {

void widen(GraphUse& use, Reach reach, const std::string& reason) {
  if (reach <= use.reach) return;
  use.reach = reach;
  use.reason = reason;
}

void countSides(GraphUse& use, const std::set<GraphPart>& parts) {
  use.outUses += static_cast<int>(parts.count(GraphPart::OutBounds));
  use.inUses += static_cast<int>(parts.count(GraphPart::InBounds));
}

/// Edges are numbered by their place in the whole graph, and a partition has only its own points' lists.
void noteLists(const Block& block, const std::function<bool(const Var*, const Expr&)>& isOwn,
               GraphUses& uses) {
  const auto needsAll = [&](const Var* graph, const char* reason) {
    widen(uses[graph], Reach::AllEdges, reason);
  };
  constexpr const char* elsewhere = "a loop looks at the edges of other points than its own";
  constexpr const char* asValues = "a loop uses edges as values";
  visit(block, [&](const Expr& expr) {
    if (expr->var == nullptr || expr->var->type.kind != TypeKind::Graph) return;
    const std::set<GraphPart> parts = partsFor(*expr);
    // Every partition knows what has been deleted.
    if (parts.empty() || expr->op == Op::IsDeleted || expr->op == Op::Living) return;
    countSides(uses[expr->var], parts);
    if (expr->op != Op::OutDegree && expr->op != Op::InDegree && expr->op != Op::HasEdge)
      needsAll(expr->var, asValues);
    else if (!isOwn(expr->var, expr->operands[0]))
      needsAll(expr->var, elsewhere);
  });
  walk(block, [&](const Stmt& stmt) {
    if (!isNeighbourLoop(stmt)) return;
    countSides(uses[stmt.object], partsFor(stmt.direction, false, false));
    if (!isOwn(stmt.object, stmt.value)) needsAll(stmt.object, elsewhere);
    if (mentions(stmt.body, stmt.edge)) needsAll(stmt.object, asValues);
  });
}

bool isPointElement(const Expr& expr) { return expr->op == Op::Element && expr->var->type.isPointProperty(); }

/// The body's last statement, under any `if` that has no `else`, if all before it only make locals.
const Stmt* finalLoopOf(const Block& block) {
  for (const Stmt& stmt : block) {
    if (&stmt != &block.back()) {
      if (anyStmt(stmt, [](const Stmt& part) { return isLoop(part) || part.kind == StmtKind::Action; }))
        break;
      continue;
    }
    return isPlainIf(stmt) ? finalLoopOf(stmt.body) : &stmt;
  }
  return nullptr;
}

}  // namespace

Where placeInLayout(const Access& access, const Stmt& loop) {
  const Var* graph = access.field.var->type.graph;
  if (loop.domain != Domain::Points || loop.object != graph) return Where::Anywhere;
  const bool otherGraph = llvm::any_of(access.context, [&](const auto& outer) {
    return isNeighbourLoopOf(*outer.stmt, loop) && outer.stmt->object != graph;
  });
  return access.where == Where::Own || (access.where == Where::Neighbour && !otherGraph) ? access.where
                                                                                         : Where::Anywhere;
}

void noteStage(const Stage& stage, const Stmt& loop, const Effects& effects, GraphUses& uses) {
  const auto isOwn = [&](const Var* graph, const Expr& point) {
    return loop.domain == Domain::Points && loop.object == graph &&
           isUseOf(effects.definitions().resolve(point), loop.var);
  };
  noteLists(loop.body, isOwn, uses);
  if (stage.tiles) countSides(uses[loop.object], partsFor(stage.tiles->direction, false, false));
  for (const Access& access : effects.all()) {
    const Var* property = access.field.var;
    if (property->type.isPointProperty() && placeInLayout(access, loop) == Where::Anywhere)
      widen(uses[property->type.graph], Reach::AllPoints,
            "a loop uses '" + property->name + "' at any point");
  }
}

VarSet noteStep(const Block& step, GraphUses& uses) {
  noteLists(
      step, [](const Var*, const Expr&) { return false; }, uses);
  VarSet read;
  walk(step, [&](const Stmt& stmt) {
    // A plain store goes to whichever partitions have the point.
    const Expr stored = stmt.kind == StmtKind::Assign ? placeRoot(stmt.place) : nullptr;
    for (const Expr& whole : exprsOf(stmt))
      visit(whole, [&](const Expr& expr) {
        if (!isPointElement(expr) || (expr == stored && whole == stmt.place && whole != stmt.value)) return;
        read.insert(expr->var);
        widen(uses[expr->var->type.graph], Reach::AllPoints,
              "the code between the loops reads '" + expr->var->name + "'");
      });
  });
  return read;
}

const Stmt* separableEdges(const Stmt& loop, const Effects& effects) {
  const Stmt* inner = finalLoopOf(loop.body);
  if (inner == nullptr || !isNeighbourLoopOf(*inner, loop) || inner->object != loop.object ||
      inner->direction == Direction::Both || jumpsOut(inner->body, StmtKind::Break) ||
      writesOuterLocal(inner->body, effects))
    return nullptr;
  const bool writesElsewhere = effects.any([&](const Access& access) {
    const bool ofPoint = access.field.var->type.isPointProperty();
    return access.writes() &&
           (!access.isInLoopOf(inner->var) ||
            (ofPoint ? placeInLayout(access, loop) != Where::Neighbour : access.where != Where::Whole));
  });
  return writesElsewhere ? nullptr : inner;
}

}  // namespace fal::ir
