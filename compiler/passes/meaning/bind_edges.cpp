#include "compiler/analysis/values.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

void bind(Module& module, Stmt& loop) {
  if (loop.weight == nullptr) loop.weight = module.newVar("weight", *loop.object->type.element, loop.range);
  const Expr neighbour = use(loop.var);
  const bool pointIsSteady = !usesAny(loop.value, writtenIn(loop.body));
  rewrite(loop.body, [&](const Expr& expr) -> Expr {
    if (expr->var != loop.object || expr->operands.empty()) return nullptr;
    const Expr& first = expr->operands[0];
    if (expr->op == Op::EdgeBetween) {
      const Expr& second = expr->operands[1];
      const bool current = (same(first, loop.value) && same(second, neighbour)) ||
                           (same(first, neighbour) && same(second, loop.value));
      return current && (pointIsSteady || loop.value->op != Op::Variable) ? use(loop.edge, expr->range)
                                                                          : nullptr;
    }
    if (!isUseOf(first, loop.edge)) return nullptr;
    if (expr->op == Op::EdgeWeight) return use(loop.weight, expr->range);
    if ((expr->op != Op::EdgeSource && expr->op != Op::EdgeTarget) || loop.direction == Direction::Both)
      return nullptr;
    if ((expr->op == Op::EdgeTarget) == (loop.direction == Direction::Out)) return use(loop.var, expr->range);
    return pointIsSteady ? loop.value : nullptr;
  });
}

}  // namespace

void bindEdges(Module& module) {
  // Inner loops first: of two loops over the same points, the nearer one has the current edge.
  for (Function& function : module.functions)
    expand(function.body, [&](Stmt&& stmt, Block& out) {
      if (isNeighbourLoop(stmt)) bind(module, stmt);
      out.push_back(std::move(stmt));
    });
}

}  // namespace fal::ir
