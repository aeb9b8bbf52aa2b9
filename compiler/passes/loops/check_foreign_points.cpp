#include <utility>

#include "compiler/analysis/same_points.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

void checkIn(Stmt& loop, const SamePoints& samePoints) {
  std::map<const Var*, const Var*> graphOf;
  walk(std::as_const(loop), [&](const Stmt& stmt) {
    if (isLoopOver(stmt, Domain::Points) || isNeighbourLoop(stmt)) graphOf[stmt.var] = stmt.object;
  });
  const auto checked = [&](Var* graph, const Expr& point, SourceRange range) {
    const auto own = point->op == Op::Variable ? graphOf.find(point->var) : graphOf.end();
    if (own == graphOf.end() || samePoints(own->second, graph)) return point;
    return query(Op::PointAt, TypeKind::Point, graph, {convert(TypeKind::Long, point)}, range);
  };
  rewrite(loop.body, [&](const Expr& expr) -> Expr {
    const bool asksGraph = expr->op == Op::OutDegree || expr->op == Op::InDegree || expr->op == Op::HasEdge;
    if (!asksGraph && expr->op != Op::Element) return nullptr;
    std::vector<Expr> operands = expr->operands;
    for (Expr& point : operands)
      point = checked(asksGraph ? expr->var : expr->var->type.graph, point, expr->range);
    return withOperands(expr, std::move(operands));
  });
  walk(loop.body, [&](Stmt& stmt) {
    if (isNeighbourLoop(stmt)) stmt.value = checked(stmt.object, stmt.value, stmt.range);
  });
}

}  // namespace

void checkForeignPoints(Module& module) {
  const SamePoints samePoints(module);
  for (Function& function : module.functions)
    walk(function.body, [&](Stmt& stmt) {
      if (stmt.parallel) checkIn(stmt, samePoints);
    });
}

}  // namespace fal::ir
