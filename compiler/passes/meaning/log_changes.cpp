#include <utility>

#include "compiler/passes/log.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

bool isChange(const Stmt& stmt) {
  return stmt.kind == StmtKind::Action && stmt.action >= Action::AddEdge && stmt.action <= Action::DelPoint;
}

Expr isLiving(Var* graph, const Expr& element) {
  return negation(query(Op::IsDeleted, TypeKind::Bool, graph, {element}, element->range));
}

/// Takes the changes out of one parallel loop.
class ChangeLogger {
 public:
  ChangeLogger(Module& module, Stmt loop) : module_(module), loop_(std::move(loop)) {}

  void run(Block& out) {
    existing_.insert(loop_.domain == Domain::Points ? loop_.var : nullptr);
    walk(loop_.body, [&](const Stmt& stmt) {
      if (isNeighbourLoop(stmt)) existing_.insert(stmt.var);
      if (!isAction(stmt, Action::AddPoint)) return;
      added_.insert(stmt.var);
      if (counts_.count(stmt.object) == 0) startCount(stmt);
    });
    expand(loop_.body, [&](Stmt&& stmt, Block& inner) { append(inner, logged(std::move(stmt))); });
    append(out, std::move(before_));
    out.push_back(std::move(loop_));
    for (Block* commits : {&newPoints_, &stores_, &newEdges_, &deletions_}) append(out, std::move(*commits));
  }

 private:
  /// The points that the graph will have.
  void startCount(const Stmt& addition) {
    const Expr points = query(Op::PointCount, TypeKind::Int, addition.object);
    const Expr count = counts_[addition.object] = named(module_, before_, "points", points);
    newPoints_.push_back(loop(binary(Op::Less, points, count),
                              {action(Action::AddPoint, addition.object, {}, addition.range)}, {},
                              addition.range));
  }

  Block logged(Stmt stmt) {
    if (isAction(stmt, Action::AddPoint)) {
      Stmt take = update(UpdateOp::Add, counts_.at(stmt.object), intConstant(1), stmt.range);
      take.var = module_.newVar("index", TypeKind::Int, stmt.range);
      return {take, declare(stmt.var, convert(stmt.var->type, use(take.var)))};
    }
    if (!isChange(stmt)) return mayWriteNewPoint(stmt) ? loggedStore(stmt) : Block{std::move(stmt)};
    const SourceRange range = stmt.range;
    Log log(module_, stmt.object->name + (stmt.action == Action::AddEdge ? "_additions" : "_deletions"));
    if (stmt.action == Action::AddEdge) {
      for (Expr& argument : stmt.arguments) argument = log.record(argument);
      return log.close({stmt}, range, before_, newEdges_, false);
    }
    // Several iterations may delete one thing, but it must be there when the loop begins, or be a new point.
    Expr& doomed = stmt.arguments[0];
    const Expr checked = query(Op::Living, doomed->type, stmt.object, {doomed}, range);
    const bool mayBeNew = stmt.action == Action::DelPoint && counts_.count(stmt.object) != 0;
    doomed = log.record(
        mayBeNew ? makeExpr(Op::Select, doomed->type, {isNew(stmt.object, doomed), doomed, checked})
                 : checked);
    return log.close({ifThen(isLiving(stmt.object, doomed), {stmt})}, range, before_, deletions_, false);
  }

  static Expr isNew(Var* graph, const Expr& point) {
    return binary(Op::GreaterEqual, convert(TypeKind::Int, point),
                  query(Op::PointCount, TypeKind::Int, graph));
  }

  bool mayWriteNewPoint(const Stmt& stmt) const {
    if (!stmt.place || !ignoresResult(stmt)) return false;
    const Expr& root = placeRoot(stmt.place);
    if (root->op != Op::Element || !root->var->type.isPointProperty() ||
        counts_.count(root->var->type.graph) == 0)
      return false;
    const Expr& point = root->operands[0];
    return point->op != Op::EdgeSource && point->op != Op::EdgeTarget &&
           (point->op != Op::Variable || existing_.count(point->var) == 0);
  }

  /// A new point has no properties yet, so the store waits for it, with all that it reads of that point.
  Block loggedStore(const Stmt& store) {
    const Expr& root = placeRoot(store.place);
    const Expr& point = root->operands[0];
    const auto ofThePoint = [&](const Expr& part) {
      return part->op == Op::Element && same(part->operands[0], point);
    };
    Log log(module_, root->var->name + "_log");
    Stmt later = store;
    for (Expr* expr : exprsOf(later))
      *expr = replace(*expr, [&](const Expr& part) {
        return anyExpr(part, ofThePoint) ? nullptr : part->op == Op::Constant ? part : log.record(part);
      });
    Block entry = log.close({later}, store.range, before_, stores_, false);
    if (point->op == Op::Variable && added_.count(point->var) != 0) return entry;
    return {ifThen(isNew(root->var->type.graph, point), std::move(entry), {store}, store.range)};
  }

  Module& module_;
  Stmt loop_;
  /// The variables that surely name a point from before the loop, and those that surely name a new one.
  VarSet existing_;
  VarSet added_;
  std::map<const Var*, Expr> counts_;
  Block before_;
  Block newPoints_;
  Block stores_;
  Block newEdges_;
  Block deletions_;
};

bool changesOwnList(const Module& module, const Stmt& loop) {
  if (loop.kind != StmtKind::ForEach || loop.parallel ||
      (loop.domain != Domain::Neighbours && loop.domain != Domain::Edges))
    return false;
  const auto isCall = [](const Stmt& stmt) { return stmt.kind == StmtKind::Call; };
  return writtenIn(loop.body).count(loop.object) != 0 || (module.changesGraphs && anyStmt(loop.body, isCall));
}

/// Visits the edges that were there at the start, and are there still.
void walkCopyOfList(Module& module, Stmt listing, Block& out) {
  Var* graph = listing.object;
  const SourceRange range = listing.range;
  const bool ofNeighbours = listing.domain == Domain::Neighbours;
  Var*& listed = ofNeighbours ? listing.edge : listing.var;
  Var* edge = std::exchange(listed, module.newVar("edge", listed->type, range));
  Block body;
  if (ofNeighbours) {
    listing.value = named(module, out, "point", listing.value);
    Var* neighbour = std::exchange(listing.var, module.newVar("neighbour", listing.var->type, range));
    const auto end = [&](Op which) {
      return query(which, neighbour->type, graph, {use(edge, range)}, range);
    };
    body = {declare(neighbour, makeExpr(Op::Select, neighbour->type,
                                        {binary(Op::Equal, end(Op::EdgeSource), listing.value),
                                         end(Op::EdgeTarget), end(Op::EdgeSource)})),
            declare(std::exchange(listing.weight, nullptr),
                    query(Op::EdgeWeight, *graph->type.element, graph, {use(edge, range)}, range))};
  }
  Var* copy = auxiliary(module, out, "edges", containerOf(TypeKind::Collection, edge->type));
  append(body, std::exchange(listing.body, {action(Action::Append, copy, {use(listed)}, range)}));
  out.push_back(action(Action::Resize, copy, {longConstant(0)}, range));
  out.push_back(std::move(listing));
  out.push_back(forEach(Domain::Items, edge, copy,
                        {ifThen(isLiving(graph, use(edge, range)), std::move(body))}, false, range));
}

}  // namespace

void logChanges(Module& module) {
  for (const Function& function : module.functions) {
    module.changesGraphs |= anyStmt(function.body, isChange);
    module.deletesPoints |=
        anyStmt(function.body, [](const Stmt& stmt) { return isAction(stmt, Action::DelPoint); });
  }
  expandParallelLoops(module,
                      [&](Stmt&& loop, Block& out) { ChangeLogger(module, std::move(loop)).run(out); });
  for (Function& function : module.functions)
    expand(function.body, [&](Stmt&& stmt, Block& out) {
      if (changesOwnList(module, stmt)) return walkCopyOfList(module, std::move(stmt), out);
      if (module.deletesPoints && isLoopOver(stmt, Domain::Points))
        stmt.body = {
            ifThen(isLiving(stmt.object, use(stmt.var, stmt.range)), std::move(stmt.body), {}, stmt.range)};
      out.push_back(std::move(stmt));
    });
}

}  // namespace fal::ir
