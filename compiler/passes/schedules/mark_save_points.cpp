
#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/device.h"
#include "compiler/analysis/liveness.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

bool doesLongWork(const Stmt& stmt) {
  return anyStmt(stmt,
                 [](const Stmt& inner) { return inner.parallel || isAction(inner, Action::Intrinsic); });
}

/// A struct or an array with strings or files in it is more than its bytes.
bool canBeSaved(const Var* var) {
  return (var->type.kind != TypeKind::Struct && var->type.kind != TypeKind::Array) || deviceHolds(var->type);
}

class SavePointMarker {
 public:
  SavePointMarker(Module& module, bool loopsStayOnDevices)
      : module_(module), loopsStayOnDevices_(loopsStayOnDevices) {}

  void mark(Block& block) {
    for (size_t i = 0; i < block.size(); ++i) {
      Stmt& stmt = block[i];

      if (stmt.kind == StmtKind::ForEach || isSection(stmt) || !doesLongWork(stmt)) continue;
      trail_.emplace_back(&block, i);
      const bool isLoop = stmt.kind == StmtKind::Loop;
      if (isLoop) markLoop(stmt);
      if (!(isLoop && loopsStayOnDevices_ && fitsInStep(stmt) && !escapes(stmt))) mark(stmt.body);
      if (!isLoop) mark(stmt.other);
      trail_.pop_back();
    }
  }

 private:
  void markLoop(Stmt& loop) {
    std::vector<Var*> live = liveBefore(module_, trail_);
    if (!llvm::all_of(live, canBeSaved)) return;
    module_.savePoints.push_back({loop.range, std::move(live)});
    loop.savePoint = static_cast<int>(module_.savePoints.size());
  }

  Module& module_;
  bool loopsStayOnDevices_;
  Trail trail_;
};

}  // namespace

void markSavePoints(Module& module, bool loopsStayOnDevices) {
  if (module.exported) return;
  Block& body = module.functions.front().body;
  expand(body, [&](Stmt&& stmt, Block& out) {
    const bool counts = isLoopOver(stmt, Domain::Range) && !stmt.parallel;
    Stmt kept = counts && doesLongWork(stmt) ? asPlainLoop(module, std::move(stmt), out) : std::move(stmt);
    out.push_back(std::move(kept));
  });
  SavePointMarker(module, loopsStayOnDevices).mark(body);
}

}  // namespace fal::ir
