// Loops, and the statements that stand for loops.
#include "compiler/sema/lowering.h"

namespace fal::sema {
namespace {

using ast::ExprKind;
using ast::StmtKind;
using ir::Domain;

void lowerLoopBody(Context& context, const ast::Stmt& body, bool parallel) {
  context.frame->targets.push_back({nullptr, parallel});
  lowerNested(context, body);
  context.frame->targets.pop_back();
}

ir::Stmt breakUnless(const Expr& condition, SourceRange range) {
  return ir::ifThen(ir::negation(condition), {ir::jump(ir::StmtKind::Break, range)}, {}, range);
}

std::optional<Things> lowerRange(Context& context, const ast::Expr& call) {
  if (!checkArgumentCount(context, call, 1, 2)) return std::nullopt;
  std::vector<Expr> bounds;
  if (call.operands.size() == 2) bounds.push_back(ir::zero(TypeKind::Int));
  for (size_t i = 1; i < call.operands.size(); ++i) {
    const Expr bound = lowerValue(context, *call.operands[i]);
    if (!bound || !require(context, bound, isWhole(bound->type), "an integer", call.operands[i]->range))
      return std::nullopt;
    bounds.push_back(bound);
  }
  const bool narrow =
      promoted(bounds[0]->type) == TypeKind::Int && promoted(bounds[1]->type) == TypeKind::Int;
  for (Expr& bound : bounds) bound = ir::convert(narrow ? TypeKind::Int : TypeKind::Long, bound);
  return Things{Domain::Range, nullptr, nullptr, {}, false, std::move(bounds)};
}

/// `item` becomes the type of the loop's variable.
std::optional<Things> lowerThings(Context& context, const ast::Expr& expr, Type& item) {
  const bool isRange = expr.kind == ExprKind::Call && expr.operands[0]->kind == ExprKind::Name &&
                       expr.operands[0]->name.text == "range";
  std::optional<Things> things;
  if (isRange) {
    things = lowerRange(context, expr);
    if (things) item = things->bounds[0]->type;
    return things;
  }
  const bool isMember = expr.kind == ExprKind::Member;
  Expr object = lower(context, isMember ? *expr.operands[0] : expr);
  if (object && isMember) {
    if (listedThings(context, object, expr, things)) {
      if (things) item = elementType(things->givesEdges ? TypeKind::Edge : TypeKind::Point, things->object);
      return things;
    }
    object = memberOf(context, object, expr);
  }
  if (!object || !require(context, object, object->type.kind == TypeKind::Collection,
                          "points, edges, neighbours, a collection or a range", expr.range))
    return std::nullopt;
  item = *object->type.element;
  return Things{Domain::Items, object->var, nullptr, {}, false, {}};
}

/// Emits a ForEach. `body` is given the variable, and whether the loop is parallel.
void emitLoop(Context& context, const Things& things, const Type& item, const ast::Name& name, bool isForeach,
              SourceRange range, const std::function<void(Var*, bool)>& body) {
  const bool neighbours = things.domain == Domain::Neighbours;
  const bool parallel = isForeach && !neighbours && !context.setting.inForeach;
  Setting inner = context.setting;
  inner.inForeach |= isForeach;
  if (parallel) inner.parallelLoop = range;
  const SaveAndRestore<Setting> setting(context.setting, inner);

  Var* var = context.newVar(name.str(), item, name.range);
  ir::Stmt loop = ir::forEach(things.domain, var, things.object, {}, parallel, range);
  loop.value = things.point;
  loop.arguments = things.bounds;
  loop.direction = things.direction;
  if (neighbours) {
    const TypeKind unnamed = things.givesEdges ? TypeKind::Point : TypeKind::Edge;
    loop.edge = context.newVar(things.givesEdges ? "neighbour" : "edge", elementType(unnamed, things.object),
                               name.range);
    if (things.givesEdges) std::swap(loop.var, loop.edge);
  }
  loop.body = context.collect([&] { body(var, parallel); });
  context.emit(std::move(loop));
}

void forEachOf(Context& context, Var* graph, bool edges, const ast::Name& name, SourceRange range,
               const std::function<void(Var*)>& body) {
  emitLoop(context, {edges ? Domain::Edges : Domain::Points, graph, nullptr, {}, edges, {}},
           elementType(edges ? TypeKind::Edge : TypeKind::Point, graph), name, true, range,
           [&](Var* var, bool /*parallel*/) { body(var); });
}

/// Falcon's `(+k)`: declares a counter, and gives the statement that skips a turn while it lasts.
Block skipping(Context& context, const ast::Stmt& stmt, const std::optional<Things>& things) {
  const SourceRange range = stmt.step->range;
  if (things && things->domain != Domain::Neighbours)
    context.fail(Diag::Unsupported, range, {"skipping in a loop over anything but neighbours"});
  Var* left = context.newVar("toSkip", TypeKind::Long, range);
  context.emit(ir::declare(left, lowerWhole(context, TypeKind::Long, *stmt.step)));
  const Expr count = ir::use(left, range);
  const Expr fewer = ir::binary(Op::Subtract, count, ir::constant(TypeKind::Long, 1), range);
  return {ir::ifThen(ir::binary(Op::Greater, count, ir::zero(TypeKind::Long), range),
                     {ir::assign(count, fewer, range), ir::jump(ir::StmtKind::Continue, range)}, {}, range)};
}

/// The `ReduxSum=` that a statement is, or that is all its `if` does.
const ast::Expr* reductionIn(const ast::Stmt& stmt) {
  const ast::Stmt* inner = stmt.kind == StmtKind::If && stmt.other == nullptr ? stmt.body : &stmt;
  if (inner != &stmt && inner->kind == StmtKind::Block && inner->children.size() == 1)
    inner = inner->children[0];
  const bool reduces =
      inner->kind == StmtKind::Expression && inner->value != nullptr && inner->value->kind == ExprKind::Redux;
  return reduces ? inner->value : nullptr;
}

}  // namespace

void lowerWhile(Context& context, const ast::Stmt& stmt) {
  if (stmt.other != nullptr) lowerStatement(context, *stmt.other);
  Expr condition = ir::boolean(true);
  Block test;
  if (stmt.value != nullptr)
    test = context.collect([&] { condition = lowerCondition(context, *stmt.value); });
  const bool testsLast = stmt.kind == StmtKind::DoWhile;
  if (testsLast || !test.empty())
    test.push_back(breakUnless(std::exchange(condition, ir::boolean(true)), stmt.value->range));

  Block step = context.collect([&] {
    if (stmt.step != nullptr) lower(context, *stmt.step, false);
  });
  if (testsLast) std::swap(step, test);
  Block body = context.collect([&] {
    context.emit(std::move(test));
    lowerLoopBody(context, *stmt.body, false);
  });
  context.emit(ir::loop(condition, std::move(body), std::move(step), stmt.range));
}

void lowerForeach(Context& context, const ast::Stmt& stmt) {
  Type item;
  const std::optional<Things> things = lowerThings(context, *stmt.value, item);
  Block skip = stmt.step != nullptr ? skipping(context, stmt, things) : Block();
  // The body of a wrong loop is still checked, as a serial one with an invalid variable.
  const bool isForeach = things && stmt.kind == StmtKind::Foreach;
  emitLoop(context, things.value_or(Things()), item, stmt.name, isForeach, stmt.range,
           [&](Var* var, bool parallel) {
             context.bindValue(stmt.name, things ? ir::use(var) : nullptr, true);
             context.emit(std::move(skip));
             const Body body = [&] { lowerLoopBody(context, *stmt.body, parallel); };
             if (stmt.filter == nullptr) return body();
             lowerGuarded(context, *stmt.filter, stmt.filter->range, body);
           });
}

bool lowerReduction(Context& context, const ast::Stmt& stmt) {
  if (context.setting.reduced != nullptr || reductionIn(stmt) == nullptr) return false;
  const ast::Expr* list = nullptr;
  ast::walk(&stmt, [&](const ast::Expr& expr) {
    const ast::Expr* object = expr.kind == ExprKind::Member ? expr.operands[0] : nullptr;
    if (object != nullptr && object->kind == ExprKind::Member &&
        (object->name.text == "points" || object->name.text == "edges"))
      list = object;
  });
  if (list == nullptr) return false;
  const Expr graph = lower(context, *list->operands[0]);
  if (!graph) return true;
  if (graph->type.kind != TypeKind::Graph) return false;
  const bool edges = list->name.text == "edges";
  forEachOf(context, graph->var, edges, {edges ? "e" : "p", list->range}, stmt.range, [&](Var* var) {
    context.setting.reduced = var;
    lowerStatement(context, stmt);
  });
  return true;
}

Expr lowerSubgraph(Context& context, const ast::Expr& expr, const std::function<Var*(const Type&)>& target) {
  if (!context.requireHost("'subgraph'", expr.range)) return nullptr;
  Type item;
  const std::optional<Things> things = lowerThings(context, *expr.operands[0], item);
  if (!things) return nullptr;
  if (things->domain != Domain::Edges)
    return context.fail(Diag::Expected, expr.operands[0]->range, {"the edges of a graph"});

  Var* source = things->object;
  Var* kept =
      context.newVar("kept", ir::containerOf(TypeKind::EdgeProperty, TypeKind::Bool, source), expr.range);
  context.emit(ir::declare(kept));
  forEachOf(context, source, true, expr.name, expr.range, [&](Var* edge) {
    context.scoped([&] {
      context.bindValue(expr.name, ir::use(edge), true);
      const Expr condition = lowerCondition(context, *expr.operands[1]);
      context.emit(ir::assign(ir::element(kept, ir::use(edge), expr.range), condition, expr.range));
    });
  });

  Var* graph = target ? target(source->type) : context.newVar("subgraph", source->type, expr.range);
  if (!target) context.emit(ir::declare(graph));
  if (context.standIn == nullptr && !coerce(context, graph->type, ir::use(source), expr.range))
    return nullptr;
  relate(context, graph, source);
  context.subgraphs.insert(graph);
  context.emit(ir::action(ir::Action::Subgraph, graph, {ir::use(source), ir::use(kept)}, expr.range));
  return ir::use(graph, expr.range);
}

void forEachElement(Context& context, const Var* property, SourceRange range,
                    const std::function<void(const Expr&)>& body) {
  const bool edges = property->type.kind == TypeKind::EdgeProperty;
  forEachOf(context, property->type.graph, edges, {edges ? "e" : "p", range}, range,
            [&](Var* var) { body(ir::use(var, range)); });
}

}  // namespace fal::sema
