#include "compiler/analysis/effects.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

/// Marks go round each outermost inner loop that asks about the edges of `point`. Gives whether one does.
bool markAround(Module& module, Block& block, Var* point) {
  bool marked = false;
  Block out;
  for (Stmt& stmt : block) {
    Expr asked;
    if (!isLoop(stmt)) {
      marked = markAround(module, stmt.body, point) || marked;
      marked = markAround(module, stmt.other, point) || marked;
    } else if (!escapes(stmt)) {
      visit(stmt.body, [&](const Expr& expr) {
        if (!asked && expr->op == Op::HasEdge &&
            (isUseOf(expr->operands[0], point) || isUseOf(expr->operands[1], point)))
          asked = expr;
      });
    }
    if (!asked) {
      out.push_back(std::move(stmt));
      continue;
    }
    const size_t fixed = isUseOf(asked->operands[0], point) ? 0 : 1;
    rewrite(stmt.body, [&](const Expr& expr) -> Expr {
      if (expr->op != Op::HasEdge || expr->var != asked->var || !isUseOf(expr->operands[fixed], point))
        return nullptr;
      return query(Op::Marked, TypeKind::Bool, expr->var, {expr->operands[1 - fixed]}, expr->range);
    });
    const auto marking = [&](bool mark) {
      Stmt loop =
          neighbourLoop(module, asked->var, fixed == 0 ? Direction::Out : Direction::In,
                        use(point, asked->range), module.newVar("marked", TypeKind::Point), asked->range);
      loop.body = {action(Action::Mark, asked->var, {use(loop.var), boolean(mark)})};
      return loop;
    };
    append(out, {marking(true), std::move(stmt), marking(false)});
    marked = true;
  }
  block = std::move(out);
  return marked;
}

}  // namespace

void markNeighbours(Module& module) {
  expandParallelLoops(module, [&](Stmt&& loop, Block& out) {
    if (loop.domain == Domain::Points && markAround(module, loop.body, loop.var))
      loop.remarks.emplace_back("marks: hasEdge looks at a bitmap of the point's neighbours");
    out.push_back(std::move(loop));
  });
}

}  // namespace fal::ir
