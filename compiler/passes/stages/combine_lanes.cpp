#include <llvm/ADT/STLExtras.h>

#include "compiler/passes/stages/lanes.h"

namespace fal::ir {
namespace {

/// Each statement that privatise put into `finish` tests a partial result, and applies it.
void bundleParts(Module& module, Stage& stage) {
  Bundle parts(module, "parts");
  std::vector<Partial> partials;
  Block fill;
  for (const Stmt& test : stage.finish) {
    const Stmt& apply = test.body.front();
    const bool flag = apply.kind == StmtKind::Assign;
    const Expr value = flag ? test.value : apply.value;
    partials.push_back({{value, flag ? UpdateOp::Or : apply.update}, value, apply.range});
    fill.push_back(assign(parts.add(value->var->name, value->type), value));
  }
  if (partials.empty()) return;
  stage.settings.push_back({"FAL_PARTS", "", nullptr, parts.var()->type});
  fill.insert(fill.begin(), declare(parts.var()));
  fill.push_back(returning(use(parts.var())));
  addFunction(stage, "parts", parts.var()->type, {}, std::move(fill));
  addMerge(module, stage, "merge_parts", parts, partials);
}

void listFedKeys(Region& region, Stage& stage) {
  std::string fed;
  for (const int other : stage.activates)
    if (region.stage(other).frontier->key) fed += " each(stage" + std::to_string(other) + ")";
  if (!fed.empty()) stage.settings.push_back({"FAL_FEEDS(each)", fed.substr(1)});
}

/// An item may arrive late in a collection that the loop does nothing else with, unless that could turn the
/// order of one iteration's items round. That of its neighbours is not specified.
void markGatheredAppends(Stmt& loop) {
  const Stmt original = loop;
  const Effects effects(original);
  walk(loop.body, [&](Stmt& stmt) {
    if (!isAction(stmt, Action::Append) || effects.isLocal(stmt.object)) return;
    const std::vector<Access> accesses = effects.of({stmt.object, {}});
    const auto repeats = [](const auto& outer) {
      return isLoop(*outer.stmt) && outer.stmt->domain != Domain::Neighbours;
    };
    const auto& around = accesses.front().context;
    stmt.gathered = accesses.size() == 1 && llvm::none_of(around, repeats);
  });
}

}  // namespace

void addMerge(Module& module, Stage& stage, const char* name, const Bundle& bundle,
              const std::vector<Partial>& partials) {
  Var* other = module.newVar("other", bundle.var()->type);
  Block body;
  for (const Partial& each : partials)
    body.push_back(assign(
        each.value, each.reduction.merged(each.value, memberOf(use(other), static_cast<int64_t>(body.size())),
                                          each.range)));
  addFunction(stage, name, TypeKind::Void, {other}, std::move(body));
}

void combineLanes(Module& module, Region& region, Stage& stage) {
  bundleParts(module, stage);
  listFedKeys(region, stage);
  markGatheredAppends(stage.loop);
}

}  // namespace fal::ir
