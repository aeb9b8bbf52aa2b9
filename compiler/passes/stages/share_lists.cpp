#include <llvm/ADT/STLExtras.h>

#include "compiler/passes/stages/lanes.h"

#include "compiler/analysis/keys.h"
#include "compiler/analysis/shared_lists.h"
#include "compiler/passes/build.h"
#include "compiler/passes/resumable.h"

namespace fal::ir {
namespace {

/// A bitmap for each lane would not fit, so hasEdge searches the list, which the lanes keep in their cache.
void unmark(Block& block) {
  Block out;
  std::optional<Stmt> marking;
  for (Stmt& stmt : block) {
    if (isMarking(stmt)) {
      marking = std::move(stmt);
      continue;
    }
    unmark(stmt.body);
    unmark(stmt.other);
    Block one = {std::move(stmt)};
    rewrite(one, [&](const Expr& expr) -> Expr {
      if (expr->op != Op::Marked || !marking) return nullptr;
      std::vector<Expr> ends = {marking->value, expr->operands[0]};
      if (marking->direction == Direction::In) std::swap(ends[0], ends[1]);
      return query(Op::HasEdge, TypeKind::Bool, expr->var, std::move(ends), expr->range);
    });
    append(out, std::move(one));
  }
  block = std::move(out);
}

/// What is left of activations that no frontier needed would pass for reads of a sum.
void dropIdleReads(Block& body, const Var* item) {
  const auto drop = [&](const std::function<bool(const Stmt&)>& idle) {
    expand(body, [&](Stmt&& stmt, Block& out) {
      if (!stmt.value || !idle(stmt) || mayFail(stmt.value, {item})) out.push_back(std::move(stmt));
    });
  };
  drop([](const Stmt& stmt) { return stmt.kind == StmtKind::If && stmt.body.empty() && stmt.other.empty(); });
  const Block before = body;
  drop([&](const Stmt& stmt) { return stmt.kind == StmtKind::Declare && !mentions(before, stmt.var); });
}

bool holdsArray(const Type& type) {
  return type.kind == TypeKind::Array ||
         (type.record != nullptr && llvm::any_of(type.record->fields, [](const StructType::Field& field) {
            return holdsArray(field.type);
          }));
}

bool isStop(const Stmt& stmt) { return isAction(stmt, Action::RunStage); }

class ListSharer {
 public:
  ListSharer(Module& module, Region& region, Stage& stage)
      : module_(module),
        region_(region),
        stage_(stage),
        loop_(stage.loop),
        kept_(module, "kept"),
        sums_(module, "sums") {
    loop_.body = cloned(module, std::move(loop_.body));
    const Expr key = stage.frontier ? stage.frontier->key : nullptr;
    if (key && mayReadOnce(key, Effects(loop_))) {
      // An offer along a loop changes the key that it must be compared with.
      Block body;
      const Expr kept = named(module, body, "own_key", key);
      replace(loop_.body, [&](const Expr& expr) { return same(expr, key) ? kept : nullptr; });
      append(body, std::move(loop_.body));
      loop_.body = std::move(body);
    }
    for (const Var* local : declaredIn(loop_.body)) {
      if (local->type.isObject()) obstacle_ = "the iteration has a collection of its own";
      if (holdsArray(local->type)) arrays_.insert(local);
    }
  }

  void run() {
    const bool marks = anyStmt(loop_.body, isMarking);
    unmark(loop_.body);
    dropIdleReads(loop_.body, loop_.var);
    Block body;
    if (stage_.tiles) stopAtTiledSum(body);
    append(body, withStops(loop_.body));
    if (lists_ == 0 && !marks && !stage_.frontier) return;

    stage_.settings.push_back({"FAL_LISTS", std::to_string(lists_)});
    if (endsWithStop(body)) stage_.settings.push_back({"FAL_ENDS_WITH_LIST"});
    if (lists_ > 0) {
      stage_.settings.push_back({"FAL_RUNS", keepsRuns_ ? "true" : "false"});
      stage_.loop.remarks.emplace_back("lanes: a GPU shares the neighbours among lanes and groups by degree");
    }
    addFunctions(std::move(body));
  }

 private:
  Stmt nextStop() { return stageAction(Action::RunStage, ++lists_); }

  Expr addPartial(const Reduction& reduction, SourceRange range) {
    Expr partial = sums_.add(placeRoot(reduction.place)->var->name, reduction.partialType());
    partials_.push_back({reduction, partial, range});
    return partial;
  }

  void stopAtTiledSum(Block& body) {
    Var* total = stage_.tiles->total;
    const Expr partial = addPartial({use(total)}, total->range);
    Var* value = module_.newVar("value", total->type);
    addFunction(stage_, "add_value", TypeKind::Void, {value},
                {assign(partial, combined(UpdateOp::Add, partial, use(value), total->range))});
    body.push_back(nextStop());
    const Expr sum = named(module_, body, total->name, partial);
    replace(loop_.body, [&](const Expr& expr) { return isUseOf(expr, total) ? sum : nullptr; });
  }

  /// The block with a stop, and what follows from its sums, in place of each list that lanes may share.
  Block withStops(const Block& block) {
    Block out;
    for (const Stmt& original : block) {
      Stmt stmt = original;
      if (stmt.kind == StmtKind::If || stmt.kind == StmtKind::Scope) {
        stmt.body = withStops(original.body);
        stmt.other = withStops(original.other);
      }
      const std::optional<SharedList> shared = isNeighbourLoop(stmt) ? consider(original) : std::nullopt;
      if (shared)
        stopAt(std::move(stmt), *shared, out);
      else
        out.push_back(std::move(stmt));
    }
    return out;
  }

  std::optional<SharedList> consider(const Stmt& list) {
    std::string whyNot = obstacle_;
    VarSet arrays = arrays_;
    for (const Var* inner : declaredIn(list.body)) arrays.erase(inner);
    if (!arrays.empty()) whyNot = "the iteration has an array of its own";
    std::optional<SharedList> shared = whyNot.empty() ? sharedList(list, loop_, whyNot) : std::nullopt;
    const std::string remark =
        "one lane: a GPU does not share the loop over '" + list.var->name + "': " + whyNot;
    if (!shared) stage_.loop.remarks.push_back(remark);
    return shared;
  }

  void stopAt(Stmt list, const SharedList& shared, Block& out) {
    if (!isUseOf(list.value, loop_.var)) list.value = named(module_, out, "owner", list.value);
    list.share = shared.keepsRuns ? LaneShare::Runs : LaneShare::Edges;
    keepsRuns_ |= shared.keepsRuns;
    Block merges;
    for (const Reduction& reduction : shared.reductions) {
      const Expr partial = addPartial(reduction, list.range);
      walk(list.body, [&](Stmt& stmt) {
        if (reduction.flag && stmt.place && same(stmt.place, reduction.place)) stmt.value = boolean(true);
        if (stmt.place && same(stmt.place, reduction.place)) stmt.sharing = Sharing::Private;
      });
      replace(list.body, [&](const Expr& expr) { return same(expr, reduction.place) ? partial : nullptr; });
      const Expr value =
          reduction.flag ? reduction.flag : reduction.merged(reduction.place, partial, list.range);
      merges.push_back(
          ifThen(binary(Op::NotEqual, partial, reduction.identity()), {assign(reduction.place, value)}));
    }
    const auto side = [&](Stmt walked, Direction direction) {
      walked.direction = direction;
      Block stop = {nextStop()};
      shared_.emplace(lists_, std::move(walked));
      append(stop, merges);
      return stop;
    };
    const bool both = list.direction == Direction::Both;
    append(out, side(list, both ? Direction::Out : list.direction));
    if (both)
      out.push_back(ifThen(negation(query(Op::IsUndirected, TypeKind::Bool, list.object)),
                           side(cloned(module_, {list}).front(), Direction::In)));
  }

  bool endsWithStop(const Block& block) const {
    if (block.empty()) return false;
    const Stmt& last = block.back();
    if (isStop(last)) return last.stage == lists_;
    return !isLoop(last) && (endsWithStop(last.body) || endsWithStop(last.other));
  }

  /// The locals that are used in or after a list that their declaration precedes.
  VarSet survivors(const Block& body) const {
    VarSet declared;
    VarSet passed;
    VarSet used;
    walk(body, [&](const Stmt& stmt) {
      const auto list = isStop(stmt) ? shared_.find(stmt.stage) : shared_.end();
      if (isStop(stmt)) passed = declared;
      const std::vector<Expr> exprs = exprsOf(stmt);
      for (const Var* var : passed)
        if ((list != shared_.end() && mentions(list->second, var)) ||
            llvm::any_of(exprs, [&](const Expr& expr) { return mentions(expr, var); }))
          used.insert(var);
      if (stmt.var != nullptr) declared.insert(stmt.var);
    });
    return used;
  }

  /// A block with a stop is entered more than once, so its locals move to `top` or, if they survive a list,
  /// to the context.
  void liftLocals(Block& block, const VarSet& surviving, Block& top) {
    if (!anyStmt(block, isStop)) return;
    Block out;
    for (Stmt& stmt : block) {
      liftLocals(stmt.body, surviving, top);
      liftLocals(stmt.other, surviving, top);
      Var* var = declaredBy(stmt);
      if (var == nullptr) {
        out.push_back(std::move(stmt));
        continue;
      }
      if (surviving.count(var) != 0)
        keptAs_[var] = kept_.add(var->name, var->type);
      else
        top.push_back(declare(var));
      append(out, asAssignment(module_, std::move(stmt)));
    }
    block = std::move(out);
  }

  void addFunctions(Block body) {
    Block resume;
    liftLocals(body, survivors(body), resume);
    Var* after = module_.newVar("after", TypeKind::Int);
    append(resume, lists_ > 0 ? resumable(std::move(body), after) : std::move(body));
    resume.push_back(returning(intConstant(0)));

    Var* wanted = module_.newVar("list", TypeKind::Int);
    Block length;
    Block follow;
    for (auto& [place, list] : shared_) {
      const Expr chosen = binary(Op::Equal, use(wanted), intConstant(place));
      length.push_back(ifThen(chosen, {returning(degreeOf(list.object, list.direction, list.value))}));
      follow.push_back(ifThen(chosen, {std::move(list)}));
    }
    length.push_back(returning(intConstant(0)));
    for (Block* block : {&resume, &length, &follow})
      rewrite(*block, [&](const Expr& expr) {
        const auto kept = expr->op == Op::Variable ? keptAs_.find(expr->var) : keptAs_.end();
        return kept != keptAs_.end() ? kept->second : nullptr;
      });
    addFunction(stage_, "resume", TypeKind::Int, {loop_.var, after}, std::move(resume), intConstant(0));
    addFunction(stage_, "list_length", TypeKind::Int, {loop_.var, wanted}, std::move(length));
    addFunction(stage_, "follow_list", TypeKind::Void, {loop_.var, wanted}, std::move(follow));

    if (kept_.var() != nullptr) kept_.publish(region_, stage_, "FAL_KEPT");
    if (sums_.var() == nullptr) return;
    sums_.publish(region_, stage_, "FAL_SUMS");
    Block clear;
    for (const Partial& each : partials_) clear.push_back(assign(each.value, each.reduction.identity()));
    addFunction(stage_, "clear_sums", TypeKind::Void, {}, std::move(clear));
    addMerge(module_, stage_, "merge_sums", sums_, partials_);
  }

  Module& module_;
  Region& region_;
  Stage& stage_;
  Stmt loop_;
  /// Why no list of the body can be shared, and the locals that are too large to keep.
  std::string obstacle_;
  VarSet arrays_;

  int lists_ = 0;
  std::map<int, Stmt> shared_;
  bool keepsRuns_ = false;
  Bundle kept_;
  std::map<const Var*, Expr> keptAs_;
  Bundle sums_;
  std::vector<Partial> partials_;
};

}  // namespace

void shareLists(Module& module, Region& region, Stage& stage) { ListSharer(module, region, stage).run(); }

}  // namespace fal::ir
