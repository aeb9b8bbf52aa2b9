
#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/device.h"
#include "compiler/analysis/effects.h"
#include "compiler/ir/region.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

/// Makes one region of a run of statements.
class RegionBuilder {
 public:
  RegionBuilder(Module& module, int& stages, bool repeated)
      : module_(module),
        region_(*module.regions.emplace_back(std::make_shared<Region>())),
        stages_(stages),
        repeated_(repeated) {
    region_.number = static_cast<int>(module.regions.size());
    region_.step.name = "step";
  }

  void build(Block run, Block& host) {
    region_.range = run.front().range;
    // Host code after the run may use what it declares, and so does a checkpoint within it.
    VarSet onHost;
    for (const Stmt& stmt : run) onHost.insert(stmt.var);
    expand(run, [&](Stmt&& stmt, Block& out) {
      if (stmt.kind == StmtKind::Loop && stmt.savePoint != 0) {
        const std::vector<Var*>& live = module_.savePoints[stmt.savePoint - 1].live;
        onHost.insert(live.begin(), live.end());
        out.push_back(action(Action::SavePoint, nullptr, {}));
        out.back().savePoint = stmt.savePoint;
      }
      out.push_back(std::move(stmt));
    });
    walk(run, [&](Stmt& stmt) {
      if (stmt.kind != StmtKind::Declare || onHost.count(stmt.var) == 0) return;
      host.push_back(declare(stmt.var));
      stmt = firstAssignment(stmt);
    });
    const VarSet written = writtenIn(run);
    takeStages(run, repeated_);
    region_.step.body = std::move(run);
    shareScalars(written);
    host.push_back(jump(StmtKind::Launch, region_.range));
    host.back().region = &region_;
  }

 private:
  void takeStages(Block& block, bool repeated) {
    const bool interrupted = llvm::any_of(block, holdsParallelLoop);
    Block out;
    for (Stmt& stmt : block) {
      if (stmt.kind == StmtKind::Declare && (interrupted || stmt.var->storage == Storage::Global)) {
        if (stmt.var->storage != Storage::Global) inner_.insert(stmt.var);
        out.push_back(firstAssignment(stmt));
      } else if (stmt.parallel) {
        addStage(std::move(stmt), repeated, out);
      } else {
        takeStages(stmt.body, repeated || isLoop(stmt));
        takeStages(stmt.other, repeated || isLoop(stmt));
        out.push_back(std::move(stmt));
      }
    }
    block = std::move(out);
  }

  void addStage(Stmt loop, bool repeated, Block& step) {
    Stage& stage = region_.stages.emplace_back();
    stage.number = ++stages_;
    stage.repeated = repeated;
    stage.effects = Effects(loop).describe();
    if (loop.domain == Domain::Range) countFromZero(loop, step);
    stage.loop = std::move(loop);
    step.push_back(stageAction(Action::RunStage, stage.number));
  }

  void countFromZero(Stmt& loop, Block& step) {
    Expr from = convert(TypeKind::Long, loop.arguments[0]);
    Expr count = convert(TypeKind::Long, loop.arguments[1]);
    Var* index = module_.newVar("i", TypeKind::Long);
    Expr item = use(index);
    if (!isConstant(from, 0)) {
      Var* kept = module_.newVar("from", TypeKind::Long);
      inner_.insert(kept);
      step.push_back(assign(use(kept), from));
      count = binary(Op::Subtract, count, use(kept), loop.range);
      item = binary(Op::Add, use(kept), item, loop.range);
    }
    loop.body.insert(loop.body.begin(), declare(loop.var, convert(loop.var->type, item)));
    loop.var = index;
    loop.arguments = {longConstant(0), count};
  }

  void shareScalars(const VarSet& written) {
    VarSet locals;
    for (const Block* block : region_.blocks()) locals.merge(declaredIn(*block));
    for (const Stage& stage : region_.stages) locals.insert(stage.loop.var);
    std::map<const Var*, Var*> shared;
    const Rewriter share = [&](const Expr& expr) -> Expr {
      if (expr->op != Op::Variable || expr->type.isObject() || locals.count(expr->var) != 0) return nullptr;
      Var*& var = shared[expr->var];
      if (var == nullptr) {
        var = module_.newVar(expr->var->name, expr->type, expr->var->range);
        var->storage = Storage::State;
        const bool fromHost = inner_.count(expr->var) == 0;
        region_.state.push_back({var, fromHost ? expr : nullptr,
                                 fromHost && written.count(expr->var) != 0 ? expr->var : nullptr});
      }
      return use(var, expr->range);
    };
    for (Block* block : region_.blocks()) rewrite(*block, share);
    for (Stage& stage : region_.stages)
      for (Expr& bound : stage.loop.arguments) bound = rewrite(bound, share);
  }

  Module& module_;
  Region& region_;
  int& stages_;
  bool repeated_;
  /// Scalars that outlive a stage but not the region.
  VarSet inner_;
};

class Outliner {
 public:
  Outliner(Module& module, bool withScalarCode) : module_(module), withScalarCode_(withScalarCode) {}

  void outline(Block& block, bool repeated) {
    Block host;
    for (auto next = block.begin(); next != block.end();) {
      Stmt& first = *next++;
      if (!first.parallel && !(holdsParallelLoop(first) && joinsRegion(first))) {
        outline(first.body, repeated || isLoop(first));
        outline(first.other, repeated || isLoop(first));
        host.push_back(std::move(first));
        continue;
      }
      Block run;
      if (first.parallel)
        for (Expr& bound : first.arguments)
          if (!deviceComputes(bound)) bound = named(module_, host, "bound", bound);
      run.push_back(std::move(first));
      for (auto later = next; later != block.end() && joinsRegion(*later); ++later)
        if (holdsParallelLoop(*later))
          for (; next <= later; ++next) run.push_back(std::move(*next));
      RegionBuilder(module_, stages_, repeated).build(std::move(run), host);
    }
    block = std::move(host);
  }

 private:
  bool joinsRegion(const Stmt& stmt) const { return withScalarCode_ && fitsInStep(stmt) && !escapes(stmt); }

  Module& module_;
  bool withScalarCode_;
  int stages_ = 0;
};

}  // namespace

void outlineRegions(Module& module, bool withScalarCode) {
  Outliner outliner(module, withScalarCode);
  for (Function& function : module.functions) outliner.outline(function.body, false);
}

}  // namespace fal::ir
