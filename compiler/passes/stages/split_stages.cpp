#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/analysis/keys.h"
#include "compiler/analysis/pull.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/stages/lanes.h"
#include "compiler/passes/stages/serial_lists.h"

namespace fal::ir {
namespace {

void addGraphSetting(Stage& stage) {
  stage.settings.push_back({"FAL_GRAPH", "", nullptr, {}, stage.loop.object});
}

/// A guess in edges. Of any loop but a flat one over neighbours, two items may be worth two workers.
const char* itemCost(const Block& body) {
  const auto isOpenEnded = [](const Stmt& stmt) {
    return isLoop(stmt) && (stmt.domain != Domain::Neighbours || anyStmt(stmt.body, isLoop));
  };
  if (anyStmt(body, isOpenEnded)) return "256";
  return anyStmt(body, isLoop) ? "32" : "1";
}

void splitSweep(Module& module, Stage& stage, bool sifts) {
  const Expr sieve = sifts ? sieveFor(stage.loop) : nullptr;
  if (sieve) {
    stage.settings.push_back({"FAL_SIFTS"});
    addFunction(stage, "filter", TypeKind::Bool, {stage.loop.var}, {returning(sieve)});
    addFunction(stage, "fetch_point", TypeKind::Void, {stage.loop.var},
                ownListPrefetches(stage.loop.body, stage.loop));
    stage.loop.remarks.emplace_back(
        "sifted: a CPU tests a run of points without branches, and then visits those that pass");
  }
  walkSerially(module, stage.loop, sieve != nullptr);
  stage.settings.push_back({"FAL_ITEM_COST", itemCost(stage.loop.body)});
  if (stage.loop.domain == Domain::Points)
    addGraphSetting(stage);
  else
    addFunction(stage, "count", TypeKind::Long, {}, {returning(stage.loop.arguments[1])});
  addFunction(stage, "item", TypeKind::Void, {stage.loop.var}, std::move(stage.loop.body));
}

void splitTiles(Module& module, Stage& stage) {
  Var* total = stage.tiles->total;
  Var* neighbour = module.newVar("neighbour", TypeKind::Point);
  addGraphSetting(stage);
  stage.settings.push_back({"FAL_SUM", "", nullptr, total->type});
  addFunction(
      stage, "add", total->type, {total, neighbour},
      {returning(binary(Op::Add, use(total), element(stage.tiles->values, use(neighbour)), total->range))});
  addFunction(stage, "fetch", TypeKind::Void, {neighbour},
              {action(Action::Prefetch, nullptr, {element(stage.tiles->values, use(neighbour))})});
  addFunction(stage, "item", TypeKind::Void, {stage.loop.var, total}, std::move(stage.loop.body));
}

class FrontierSplitter {
 public:
  FrontierSplitter(Module& module, Region& region, Stage& stage)
      : module_(module),
        region_(region),
        stage_(stage),
        frontier_(*stage.frontier),
        original_(stage.loop),
        effects_(original_) {}

  void run() {
    Var* point = original_.var;
    addGraphSetting(stage_);
    addFunction(stage_, "filter", TypeKind::Bool, {point}, {returning(frontier_.filter)});
    if (frontier_.kind == FrontierKind::Filter) stage_.settings.push_back({"FAL_KEEPS_PASSING"});
    if (frontier_.key) describeKey();

    const bool split = cut(std::move(stage_.loop.body));
    Block fetches = prefetches(point);
    // The skeleton sees to the list that it walks itself.
    for (const Block* rest : {&begin_, &end_}) append(fetches, ownListPrefetches(*rest, original_));
    addFunction(stage_, "fetch_point", TypeKind::Void, {point}, std::move(fetches));
    if (split) describeNeighbourLoop();
    std::vector<Var*> parameters = {point};
    if (frontier_.key) parameters.push_back(passKey());
    if (split) {
      hoistOwnReads();
      keepLocals();
      addFunction(stage_, "edge", TypeKind::Void, {point, inner_.var, inner_.edge, inner_.weight},
                  std::move(inner_.body));
      addFunction(stage_, "end", TypeKind::Void, {point}, std::move(end_));
    }
    begin_.push_back(returning(boolean(true)));
    addFunction(stage_, "begin", TypeKind::Bool, std::move(parameters), std::move(begin_), boolean(false));
  }

 private:
  void describeKey() {
    const Type& type = frontier_.key->type;
    stage_.settings.insert(
        stage_.settings.end(),
        {{"FAL_KEY", "", nullptr, type},
         {"FAL_KEY_LEAST", "", least(type)},
         {"FAL_KEY_GREATEST", "", greatest(type)},
         {"FAL_BEFORE(a, b)", frontier_.order == UpdateOp::Min ? "((a) < (b))" : "((a) > (b))"}});
    addFunction(stage_, "key", type, {original_.var}, {returning(frontier_.key)});
    if (frontier_.level) {
      stage_.settings.push_back({"FAL_BY_LEVEL"});
      if (frontier_.steadyKeys) stage_.settings.push_back({"FAL_STEADY_KEYS"});
      addFunction(stage_, "level", type, {}, {returning(frontier_.level)});
    }
    if (frontier_.inOrder != nullptr) {
      stage_.settings.push_back({"FAL_BEST_FIRST"});
      addFunction(stage_, "in_order", TypeKind::Bool, {}, {returning(use(frontier_.inOrder))});
    }
  }

  Block prefetches(Var* point) const {
    Block block;
    VarSet fetched;
    for (const Access& access : effects_.all()) {
      const Expr root = access.place ? placeRoot(access.place) : nullptr;
      if (root && root->op == Op::Element && isUseOf(root->operands[0], point) &&
          fetched.insert(root->var).second)
        block.push_back(action(Action::Prefetch, nullptr, {root}));
    }
    return block;
  }

  bool canSplitOff(const Stmt& stmt) const {
    return isNeighbourLoopOf(stmt, original_) && stmt.object == original_.object &&
           !jumpsOut(stmt.body, StmtKind::Break);
  }

  /// Cuts the body at its first neighbour loop, going into a last branch. Gives whether there was one.
  bool cut(Block block) {
    for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
      if (canSplitOff(*stmt)) {
        inner_ = std::move(*stmt);
        end_.assign(stmt + 1, block.end());
        return true;
      }
      if (isPlainIf(*stmt) && stmt + 1 == block.end()) {
        begin_.push_back(ifThen(negation(stmt->value), {jump(StmtKind::Continue)}));
        return cut(std::move(stmt->body));
      }
      begin_.push_back(std::move(*stmt));
    }
    return false;
  }

  void describeNeighbourLoop() {
    const bool both = inner_.direction == Direction::Both;
    const Direction forward = both ? Direction::Out : inner_.direction;
    const bool readsEdge = mentions(inner_.body, inner_.edge);
    const bool readsWeight = mentions(inner_.body, inner_.weight);
    const auto walkWith = [&](const char* name, Direction direction) {
      stage_.settings.push_back({name, direction == Direction::Out ? "fal_out_##name" : "fal_in_##name"});
      stage_.parts.merge(partsFor(direction, readsEdge, readsWeight));
    };
    walkWith("FAL_FORWARD(name)", forward);
    if (readsEdge) stage_.settings.push_back({"FAL_READS_EDGE"});
    if (readsWeight) stage_.settings.push_back({"FAL_WEIGHT", "", nullptr, inner_.weight->type});
    addFunction(stage_, "fetch", TypeKind::Void, {inner_.var}, prefetches(inner_.var));

    const bool floods = frontier_.inOrder != nullptr && offersKeyItself(frontier_.key, effects_);
    if (floods) stage_.settings.push_back({"FAL_PLATEAUS"});
    if (addOpen()) {
      walkWith("FAL_BACKWARD(name)", reversed(forward));
      if (both) stage_.settings.push_back({"FAL_PULLS_ONLY_UNDIRECTED"});
      // A round without a bitmap needs a bound on its candidates, which a flood has not.
      if (!floods && frontier_.key && makesSameOffers(frontier_.key, effects_) && aloneMakesItsCandidates())
        stage_.settings.push_back({"FAL_SAME_OFFERS"});
    }
    if (!both) return;
    // The skeleton walks the out-edges; on a directed graph the in-edges follow.
    Block rest = cloned(module_, {inner_});
    rest.front().direction = Direction::In;
    end_.insert(end_.begin(),
                ifThen(negation(query(Op::IsUndirected, TypeKind::Bool, inner_.object)), std::move(rest)));
  }

  bool addOpen() {
    Var* best = module_.newVar("best", frontier_.key ? frontier_.key->type : TypeKind::Int);
    std::string whyNot = "the loop does more than visit its neighbours";
    const auto isLight = [](const Stmt& stmt) {
      return !anyStmt(stmt, [](const Stmt& part) { return isLoop(part) || part.kind == StmtKind::Action; });
    };
    const Expr open = end_.empty() && llvm::all_of(begin_, isLight)
                          ? openCondition(frontier_, inner_, effects_, best, whyNot)
                          : nullptr;
    stage_.loop.remarks.push_back(open ? "push or pull: a large frontier is pulled over a bitmap, leaving "
                                         "each point once it cannot change"
                                       : "push only: " + whyNot);
    if (open) addFunction(stage_, "open", TypeKind::Bool, {inner_.var, best}, {returning(open)});
    return open != nullptr;
  }

  bool aloneMakesItsCandidates() const {
    const auto feedsThis = [&](const Stage& other) {
      return !other.receives && llvm::is_contained(other.activates, stage_.number);
    };
    return stage_.activates.size() == 1 && llvm::count_if(region_.stages, feedsThis) == 1;
  }

  /// The skeleton knows the key, often without reading it.
  Var* passKey() {
    Var* key = module_.newVar("key", frontier_.key->type);
    if (!mayReadOnce(frontier_.key, effects_)) return key;
    Block first;
    const Expr kept = named(module_, first, "own_key", use(key));
    for (Block* block : {&begin_, &inner_.body, &end_})
      replace(*block, [&](const Expr& expr) { return same(expr, frontier_.key) ? kept : nullptr; });
    begin_.insert(begin_.begin(), first.front());
    return key;
  }

  /// The device's compiler cannot know that a store to a neighbour leaves the point's own fields alone.
  void hoistOwnReads() {
    std::vector<std::pair<Expr, Expr>> hoisted;
    replace(inner_.body, [&](const Expr& expr) -> Expr {
      const Expr& root = placeRoot(expr);
      if (root->op != Op::Element || !isUseOf(root->operands[0], original_.var)) return nullptr;
      if (!expr->type.isScalar() || mayFail(expr, {original_.var}) || effects_.writes(fieldOf(expr)))
        return expr;
      for (const auto& [read, local] : hoisted)
        if (same(read, expr)) return local;
      return hoisted.emplace_back(expr, named(module_, begin_, "own_" + root->var->name, expr)).second;
    });
  }

  /// Locals that outlive `begin` move to the worker's context.
  void keepLocals() {
    Block kept;
    for (Stmt& stmt : begin_) {
      Var* var = declaredBy(stmt);
      if (var == nullptr || var->type.isObject() || (!mentions(inner_.body, var) && !mentions(end_, var))) {
        kept.push_back(std::move(stmt));
        continue;
      }
      append(kept, asAssignment(module_, std::move(stmt)));
      var->storage = Storage::Worker;
      region_.workerVars.push_back(var);
    }
    begin_ = std::move(kept);
  }

  Module& module_;
  Region& region_;
  Stage& stage_;
  const Frontier& frontier_;
  const Stmt original_;
  Effects effects_;
  Block begin_;
  Stmt inner_;
  Block end_;
};

}  // namespace

void splitStages(Module& module, bool sifts) {
  for (const auto& region : module.regions)
    for (Stage& stage : region->stages) {
      combineLanes(module, *region, stage);
      shareLists(module, *region, stage);
      if (stage.frontier)
        FrontierSplitter(module, *region, stage).run();
      else if (stage.tiles)
        splitTiles(module, stage);
      else
        splitSweep(module, stage, sifts);
      stage.loop.body.clear();
    }
}

}  // namespace fal::ir
