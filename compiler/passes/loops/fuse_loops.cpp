#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/analysis/effects.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

/// A loop that skips points by their fields may get a frontier, which fusing would spoil.
bool visitsAllPoints(const Stmt& loop, const Effects& effects) {
  const std::vector<Expr> guards = guardsOf(loop.body, effects);
  return loop.domain == Domain::Points && !jumpsOut(loop.body, StmtKind::Continue) &&
         llvm::none_of(guards, readsElements);
}

bool canFuse(const Stmt& first, const Stmt& second) {
  if (first.object != second.object || anyStmt(second.body, isLoop)) return false;
  const Effects before(first);
  const Effects after(second);
  if (!visitsAllPoints(first, before) || !visitsAllPoints(second, after)) return false;
  if (before.any([](const Access& access) {
        return access.writes() && access.where != Where::Own && access.where != Where::Whole;
      }))
    return false;
  return !before.any([&](const Access& a) {
    return after.any([&](const Access& b) {
      return a.field.overlaps(b.field) && (a.writes() || b.writes()) &&
             (a.where != Where::Own || b.where != Where::Own);
    });
  });
}

void fuseIn(Block& block) {
  Block out;
  for (Stmt& stmt : block) {
    if (!stmt.parallel) {
      fuseIn(stmt.body);
      fuseIn(stmt.other);
    }
    // Scalars declared between the two loops can be declared before the first.
    auto previous = std::find_if(out.rbegin(), out.rend(), [](const Stmt& earlier) {
      return earlier.kind != StmtKind::Declare || earlier.var->type.isObject() ||
             earlier.var->storage != Storage::Local;
    });
    const bool candidate = stmt.parallel && previous != out.rend() && previous->parallel;
    const auto needsFirst = [&](const Stmt& between) {
      return between.value && usesAny(between.value, writtenIn(*previous));
    };
    if (!candidate || std::any_of(out.rbegin(), previous, needsFirst) || !canFuse(*previous, stmt)) {
      out.push_back(std::move(stmt));
      continue;
    }
    std::rotate(std::prev(previous.base()), previous.base(), out.end());
    Stmt& fused = out.back();
    rewrite(stmt.body, [&](const Expr& expr) {
      return isUseOf(expr, stmt.var) ? use(fused.var, expr->range) : nullptr;
    });
    append(fused.body, std::move(stmt.body));
    fused.remarks.insert(fused.remarks.end(), stmt.remarks.begin(), stmt.remarks.end());
    fused.remarks.emplace_back("fused with the next loop: they meet only in each point's own fields");
  }
  block = std::move(out);
}

}  // namespace

void fuseLoops(Module& module) {
  for (Function& function : module.functions) fuseIn(function.body);
}

}  // namespace fal::ir
