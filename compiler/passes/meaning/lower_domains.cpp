#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

class DomainLowering {
 public:
  explicit DomainLowering(Module& module) : module_(module) {
    for (const Function& function : module.functions)
      walk(function.body, [&](const Stmt& stmt) {
        if (isAction(stmt, Action::OrderBy)) orders_[stmt.object] = stmt.arguments;
      });
  }

  void lower(Stmt&& stmt, Block& out) {
    if (isAction(stmt, Action::OrderBy)) return;
    if (isAction(stmt, Action::Resize) && !isConstant(stmt.arguments[0], 0)) {
      resizeWithZeros(std::move(stmt), out);
      return;
    }
    if (stmt.parallel) spellOutCopies(module_, stmt.body, false);
    const bool kept = stmt.kind != StmtKind::ForEach || stmt.domain == Domain::Range ||
                      stmt.domain == Domain::Neighbours || (stmt.domain != Domain::Items && stmt.parallel);
    if (kept) {
      out.push_back(std::move(stmt));
    } else if (stmt.domain != Domain::Items) {
      out.push_back(overIndices(std::move(stmt)));
    } else if (!isWorklist(stmt)) {
      out.push_back(overItems(stmt, stmt.object, std::move(stmt.body)));
    } else if (stmt.parallel) {
      inRounds(std::move(stmt), out);
    } else {
      inTurn(std::move(stmt), out);
    }
  }

 private:
  bool isWorklist(const Stmt& loop) const {
    return (loop.parallel && orders_.count(loop.object) != 0) || anyStmt(loop.body, [&](const Stmt& stmt) {
             return isAction(stmt, Action::Append) && stmt.object == loop.object;
           });
  }

  void resizeWithZeros(Stmt&& resize, Block& out) {
    Var* index = module_.newVar("i", TypeKind::Long);
    const Expr item = itemOf(resize.object, use(index), resize.range);
    Stmt fill =
        rangeLoop(index, sizeOf(resize.object), {assign(item, zero(item->type))}, false, resize.range);
    fill.arguments[0] = named(module_, out, "old_size", sizeOf(resize.object));
    out.push_back(std::move(resize));
    out.push_back(std::move(fill));
  }

  Stmt overIndices(Stmt&& loop) {
    const bool points = loop.domain == Domain::Points;
    Var* index = module_.newVar("i", points ? TypeKind::Int : TypeKind::Long, loop.range);
    loop.body.insert(
        loop.body.begin(),
        declare(loop.var, points ? convert(loop.var->type, use(index))
                                 : query(Op::EdgeAt, loop.var->type, loop.object, {use(index)}, loop.range)));
    return rangeLoop(index, query(points ? Op::PointCount : Op::EdgeCount, index->type, loop.object),
                     std::move(loop.body), false, loop.range);
  }

  Stmt overItems(const Stmt& loop, Var* collection, Block body, Var* item = nullptr) {
    Var* index = module_.newVar("i", TypeKind::Long, loop.range);
    body.insert(body.begin(),
                declare(item != nullptr ? item : loop.var, itemOf(collection, use(index), loop.range)));
    return rangeLoop(index, sizeOf(collection), std::move(body), loop.parallel, loop.range);
  }

  /// First in, first out. A `break` or a `return` leaves the items that were not taken.
  void inTurn(Stmt&& worklist, Block& out) {
    const SourceRange range = worklist.range;
    Var* items = worklist.object;
    const Expr taken = named(module_, out, "taken", longConstant(0));
    const VarSet innerScopes = declaredIn(worklist.body);
    expand(worklist.body, [&](Stmt&& stmt, Block& inner) {
      if (stmt.kind == StmtKind::Return && stmt.value)
        stmt.value = named(module_, inner, "result", stmt.value);
      if (stmt.kind == StmtKind::Return || (stmt.kind == StmtKind::Exit && innerScopes.count(stmt.var) == 0))
        dropTaken(items, taken, range, inner);
      inner.push_back(std::move(stmt));
    });
    Block body = {declare(worklist.var, itemOf(items, taken, range)),
                  assign(taken, binary(Op::Add, taken, longConstant(1), range))};
    append(body, std::move(worklist.body));
    out.push_back(loop(binary(Op::Less, taken, sizeOf(items)), std::move(body), {}, range));
    dropTaken(items, taken, range, out);
  }

  void dropTaken(Var* items, const Expr& taken, SourceRange range, Block& out) {
    const Expr left = binary(Op::Max, longConstant(0), binary(Op::Subtract, sizeOf(items), taken, range));
    Var* index = module_.newVar("i", TypeKind::Long);
    const Expr later = itemOf(items, binary(Op::Add, use(index), taken, range), range);
    out.push_back(rangeLoop(index, left, {assign(itemOf(items, use(index), range), later)}, false, range));
    out.push_back(action(Action::Resize, items, {left}, range));
  }

  /// What a round adds waits for the next.
  void inRounds(Stmt&& worklist, Block& out) {
    const SourceRange range = worklist.range;
    Var* waiting = worklist.object;
    Var* taken = auxiliary(module_, out, waiting->name + "_taken", waiting->type);
    Block round = {action(Action::Copy, taken, {use(waiting)}, range),
                   action(Action::Resize, waiting, {longConstant(0)}, range)};
    Block body = std::move(worklist.body);
    if (orders_.count(waiting) != 0) {
      const Expr limit = bucketLimit(worklist, taken, round);
      body = {ifThen(binary(Op::LessEqual, bucketOf(worklist, worklist.var), limit), std::move(body),
                     {action(Action::Append, waiting, {use(worklist.var)}, range)}, range)};
    }
    round.push_back(overItems(worklist, taken, std::move(body)));
    out.push_back(loop(binary(Op::Greater, sizeOf(waiting), longConstant(0)), std::move(round), {}, range));
  }

  Expr bucketOf(const Stmt& worklist, Var* item) const {
    const std::vector<Expr>& order = orders_.at(worklist.object);
    const Expr key = order[0]->integer < 0 ? use(item) : memberOf(use(item), order[0]->integer);
    // The order is a hint, so a shift that is not known here may be left out.
    const Expr shift = longConstant(order[1]->op == Op::Constant ? order[1]->integer : 0);
    return convert(TypeKind::Float, binary(Op::ShiftRight, convert(TypeKind::Long, key), shift));
  }

  /// A round takes the lowest bucket, or the lowest eighth of their range: no more rounds than that are worth
  /// passing the other items on.
  Expr bucketLimit(const Stmt& worklist, Var* taken, Block& round) {
    const Expr lowest = named(module_, round, "lowest", greatest(TypeKind::Float));
    const Expr highest = named(module_, round, "highest", least(TypeKind::Float));
    Var* item = module_.newVar("item", worklist.var->type, worklist.range);
    const Expr bucket = bucketOf(worklist, item);
    round.push_back(overItems(worklist, taken,
                              {update(UpdateOp::Min, lowest, bucket), update(UpdateOp::Max, highest, bucket)},
                              item));
    const Expr share =
        binary(Op::Divide, binary(Op::Subtract, highest, lowest), constant(TypeKind::Float, 8));
    return named(module_, round, "limit", binary(Op::Add, lowest, share));
  }

  Module& module_;
  std::map<const Var*, std::vector<Expr>> orders_;
};

}  // namespace

void lowerDomains(Module& module) {
  DomainLowering lowering(module);
  for (Function& function : module.functions)
    expand(function.body, [&](Stmt&& stmt, Block& out) { lowering.lower(std::move(stmt), out); });
}

}  // namespace fal::ir
