#include "compiler/analysis/effects.h"
#include "compiler/ir/region.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

/// The `values[t]` of a neighbour loop that does nothing but add it to one place; or null.
Expr summedElement(const Stmt& inner, const Effects& effects) {
  if (inner.direction == Direction::Both || inner.body.size() != 1) return nullptr;
  const Stmt& sum = inner.body.front();
  Expr term;
  if (sum.kind == StmtKind::Update && sum.update == UpdateOp::Add && sum.var == nullptr) term = sum.value;
  if (sum.kind == StmtKind::Assign && sum.value->op == Op::Add && same(sum.value->operands[0], sum.place))
    term = sum.value->operands[1];
  if (!term || term->op != Op::Element || !isUseOf(term->operands[0], inner.var) ||
      term->type.kind < TypeKind::Int)
    return nullptr;
  const bool steadyPlace =
      !usesAny(sum.place, {inner.var, inner.edge, inner.weight}) && !mayFail(sum.place, {inner.value->var});
  return steadyPlace && !effects.writes(fieldOf(term)) ? term : nullptr;
}

void tile(Module& module, Stage& stage) {
  for (Stmt& stmt : stage.loop.body) {
    if (escapes(stmt)) return;
    if (!isNeighbourLoopOf(stmt, stage.loop) || stmt.object != stage.loop.object) continue;
    const Expr term = summedElement(stmt, Effects(stage.loop));
    if (!term || term->var->type.graph != stmt.object) continue;
    stage.tiles = TiledSum{stmt.direction, term->var,
                           module.newVar("neighbour_sum", term->type, stmt.body.front().range)};
    Stmt sum = stmt.body.front();
    sum.value = substitute(sum.value, term, use(stage.tiles->total));
    stmt = std::move(sum);
    stage.loop.remarks.push_back("tiles: the loop repeats, so the sum of '" + term->var->name +
                                 "' over neighbours runs over edges tiled for the cache");
    return;
  }
}

}  // namespace

void tileSums(Module& module) {
  for (const auto& region : module.regions)
    for (Stage& stage : region->stages)
      if (stage.repeated && !stage.frontier) tile(module, stage);
}

}  // namespace fal::ir
