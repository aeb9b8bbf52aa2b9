
#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/effects.h"
#include "compiler/ir/region.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

class Privatiser {
 public:
  Privatiser(Module& module, Region& region, Stage& stage)
      : module_(module), region_(region), stage_(stage), original_(stage.loop), effects_(original_) {}

  void run() {
    for (const StateVar& shared : region_.state)
      if (effects_.writes({shared.var, {}})) takeOverWrites(shared.var);
    walk(stage_.loop.body, [&](Stmt& stmt) {
      if (stmt.kind != StmtKind::Update) return;
      const Field field = fieldOf(stmt.place);
      if (effects_.isLocal(field.var) || field.var->storage == Storage::Worker || effects_.isOwn(field))
        stmt.sharing = Sharing::Private;
    });

    const Rewriter toCopy = [&](const Expr& expr) { return constantCopy(expr); };
    rewrite(stage_.loop.body, toCopy);
    if (!stage_.frontier) return;
    for (Expr* expr : {&stage_.frontier->filter, &stage_.frontier->level})
      if (*expr) *expr = rewrite(*expr, toCopy);
  }

 private:
  Var* workerVar(const std::string& name, const Expr& first, Storage storage) {
    Var* var = region_.workerVars.emplace_back(module_.newVar(name, first->type));
    var->storage = storage;
    stage_.start.push_back(assign(use(var), first));
    return var;
  }

  Expr constantCopy(const Expr& expr) {
    if (expr->op != Op::Variable || expr->var->storage != Storage::State || !expr->type.isScalar() ||
        effects_.writes({expr->var, {}}))
      return nullptr;
    Var*& copy = copies_[expr->var];
    if (copy == nullptr) copy = workerVar(expr->var->name, expr, Storage::Constant);
    return use(copy, expr->range);
  }

  /// A scalar that the loop writes but never looks at is written once by each worker, at its finish.
  void takeOverWrites(Var* shared) {
    const std::vector<Access> accesses = effects_.of({shared, {}});
    if (!shared->type.isScalar() || effects_.reads({shared, {}})) return;
    const Stmt& first = *accesses.front().stmt;
    const bool flag = llvm::all_of(accesses, [&](const Access& access) {
      return access.how == How::Store && first.value->op == Op::Constant &&
             same(access.stmt->value, first.value);
    });
    const bool reduction = llvm::all_of(accesses, [&](const Access& access) {
      const Stmt& stmt = *access.stmt;
      return access.how == How::Update && stmt.update == first.update && stmt.update != UpdateOp::Claim &&
             ignoresResult(stmt);
    });
    if (!flag && !reduction) return;

    const Expr nothing = flag ? boolean(false) : identityOf(first.update, shared->type);
    const Expr partial = use(workerVar(shared->name + (flag ? "_set" : "_part"), nothing, Storage::Worker));
    walk(stage_.loop.body, [&](Stmt& stmt) {
      if (!stmt.place || !isUseOf(stmt.place, shared)) return;
      if (flag)
        stmt = assign(partial, boolean(true), stmt.range);
      else if (stmt.update == UpdateOp::Add && shared->type.isFloating())
        stmt = action(Action::Accumulate, nullptr, {partial, stmt.value}, stmt.range);
      else
        stmt.place = partial;
    });
    stage_.finish.push_back(ifThen(
        flag ? partial : binary(Op::NotEqual, partial, nothing),
        {flag ? assign(use(shared), first.value) : update(first.update, use(shared), partial, first.range)}));
    if (reduction)
      stage_.loop.remarks.push_back("reduction: each worker keeps its own part of '" + shared->name + "'");
  }

  Module& module_;
  Region& region_;
  Stage& stage_;
  const Stmt original_;
  Effects effects_;
  std::map<const Var*, Var*> copies_;
};

}  // namespace

void privatise(Module& module) {
  for (const auto& region : module.regions)
    for (Stage& stage : region->stages) Privatiser(module, *region, stage).run();
}

}  // namespace fal::ir
