#include "compiler/analysis/values.h"
#include "compiler/passes/passes.h"

namespace fal::ir {

void groupEdges(Module& module) {
  expandParallelLoops(module, [&](Stmt&& loop, Block& out) {
    if (loop.domain != Domain::Edges) {
      out.push_back(std::move(loop));
      return;
    }
    Var* source = module.newVar("src", TypeKind::Point, loop.range);
    Stmt inner = neighbourLoop(module, loop.object, Direction::Out, use(source, loop.range),
                               module.newVar("dst", TypeKind::Point, loop.range), loop.range);
    inner.edge = loop.var;
    inner.body = std::move(loop.body);
    out.push_back(forEach(Domain::Points, source, loop.object, {std::move(inner)}, true, loop.range));
  });
}

}  // namespace fal::ir
