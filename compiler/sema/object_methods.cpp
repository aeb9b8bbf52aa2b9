// The methods of graphs, points, collections and sets.
#include "compiler/sema/builtins.h"
#include "compiler/sema/lowering.h"

namespace fal::sema {
namespace {

using ir::Action;

constexpr std::pair<const char*, TypeKind> additions[] = {{"addPointProperty", TypeKind::PointProperty},
                                                          {"addEdgeProperty", TypeKind::EdgeProperty},
                                                          {"addProperty", TypeKind::Array}};

Expr act(Context& context, const Call& call, Action action, std::vector<Expr> arguments) {
  context.emit(ir::action(action, call.object->var, std::move(arguments), call.range()));
  return nothing();
}

Expr lowerAddition(Context& context, const Call& call) {
  return addProperty(context, call.object->var, *additionKind(call.name().text), call[0], call[1]) != nullptr
             ? nothing()
             : nullptr;
}

Expr lowerWeight(Context& context, const Call& call) {
  const Expr edge = findBuiltin(TypeKind::Graph, "getedge")->lower(context, call);
  Var* graph = call.object->var;
  return edge ? ir::query(Op::EdgeWeight, *graph->type.element, graph, {edge}, call.range()) : nullptr;
}

Expr lowerPointById(Context& context, const Call& call) {
  Expr id = lowerValue(context, call[0]);
  if (id && id->op == Op::Constant && id->type.isInteger())
    id = ir::stringConstant(std::to_string(id->integer), id->range);
  if (!id ||
      !require(context, id, id->type.kind == TypeKind::String, "an 'Id', which '%s' scans", call[0].range))
    return nullptr;
  Var* graph = call.object->var;
  return ir::query(Op::PointById, elementType(TypeKind::Point, graph), graph, {id}, call.range());
}

Expr lowerReadProperties(Context& context, const Call& call) {
  const Expr path = lowerAs(context, TypeKind::String, call[0]);
  Var* graph = call.object->var;
  for (size_t i = 1; i < call.count(); ++i) {
    const Expr property = writable(context, call[i], lower(context, call[i]));
    if (!property || !require(context, property, property->type.kind == TypeKind::PointProperty,
                              "a point property", call[i].range))
      return nullptr;
    const Var* owner = property->type.graph;
    const bool shares = context.subgraphs.count(graph) != 0 && related(context, graph, owner);
    if (owner != graph && !shares && context.standIn == nullptr)
      return context.failInCall(Diag::WrongGraph, call[i].range, {owner->name, graph->name});
    ir::Stmt read = ir::action(Action::ReadProperty, property->var, {path}, call.range());
    read.integer = static_cast<int64_t>(call.count() - 1 - i);
    if (path) context.emit(std::move(read));
  }
  return nothing();
}

Expr lowerAddEdge(Context& context, const Call& call) {
  Var* graph = call.object->var;
  const Type& weight = *graph->type.element;
  std::vector<Type> types = {TypeKind::Point, TypeKind::Point, weight};
  types.resize(call.count());
  auto arguments = lowerArguments(context, call, types);
  if (!arguments || (call.used && !context.requireHost("the edge that 'addEdge' gives", call.range())))
    return nullptr;
  if (call.count() == 2) arguments->push_back(ir::constant(weight, 1));
  return context.emitWithResult(ir::action(Action::AddEdge, graph, *arguments, call.range()), "added",
                                call.used ? elementType(TypeKind::Edge, graph) : TypeKind::Void);
}

Expr lowerAddPoint(Context& context, const Call& call) {
  Var* graph = call.object->var;
  return context.emitWithResult(ir::action(Action::AddPoint, graph, {}, call.range()), "added",
                                elementType(TypeKind::Point, graph));
}

Expr lowerDelEdge(Context& context, const Call& call) {
  const Expr edge = lowerValue(context, call[0]);
  if (!edge || !checkEdgeGraph(context, edge->type.graph, call.object->var, call[0].range)) return nullptr;
  const Expr doomed = coerce(context, TypeKind::Edge, edge, call[0].range);
  return doomed ? act(context, call, Action::DelEdge, {doomed}) : nullptr;
}

Expr lowerDegree(Context& context, const Call& call) {
  Var* graph = graphOf(context, call.object, call.range());
  const Op op = call.name().text == "getInDegree" ? Op::InDegree : Op::OutDegree;
  return graph != nullptr ? ir::query(op, TypeKind::Int, graph, {call.object}, call.range()) : nullptr;
}

Expr lowerAppend(Context& context, const Call& call) {
  const Expr item = lowerAs(context, *call.object->type.element, call[0]);
  return item ? act(context, call, Action::Append, {item}) : nullptr;
}

Expr lowerContains(Context& context, const Call& call) {
  const Expr item = lowerAs(context, *call.object->type.element, call[0]);
  return item ? ir::query(Op::Contains, TypeKind::Bool, call.object->var, {item}, call.range()) : nullptr;
}

Expr lowerClear(Context& context, const Call& call) {
  return act(context, call, Action::Resize, {ir::zero(TypeKind::Long)});
}

Expr lowerSize(Context& /*context*/, const Call& call) {
  const Expr size = sizeOfCollection(call.object, call.range());
  return call.name().text == "empty" ? ir::negation(truthOf(size)) : size;
}

/// Falcon's `c.del(x)` pops the last item into `x`.
Expr lowerPop(Context& context, const Call& call) {
  const Expr place = lowerPlace(context, call[0]);
  if (!place) return nullptr;
  const Expr last = ir::binary(Op::Subtract, sizeOfCollection(call.object, call.range()),
                               ir::constant(TypeKind::Long, 1), call.range());
  store(context, place, itemOf(call.object, last, call.range()), call.range(), call[0].range);
  return act(context, call, Action::Resize, {last});
}

/// The key is a bare field name; for a collection of numbers, any name means the item.
Expr lowerOrder(Context& context, const Call& call) {
  if (call[0].kind != ast::ExprKind::Name)
    return context.fail(Diag::Expected, call[0].range, {"the name of a field"});
  Expr key = itemOf(call.object, ir::zero(TypeKind::Long), call[0].range);
  if (key->type.kind == TypeKind::Struct) key = memberOf(context, key, call[0]);
  if (key) key = require(context, key, key->type.isScalar(), "a number to order by", call[0].range);
  const Expr shift = lowerWhole(context, TypeKind::Int, call[1]);
  if (!key || !shift) return nullptr;
  return act(context, call, Action::OrderBy,
             {ir::constant(TypeKind::Int, key->op == Op::Field ? key->integer : -1), shift});
}

/// Falcon's `Merge` gives the new representative, or 0 if the two were one set.
Expr lowerMerge(Context& context, const Call& call) {
  auto ends = lowerArguments(context, call, {TypeKind::Point, TypeKind::Point});
  if (!ends) return nullptr;
  if (!call.used) return act(context, call, Action::Union, *ends);
  Var* set = call.object->var;
  const Type point = elementType(TypeKind::Point, set->type.graph);
  const Expr first = ends->front() = context.snapshot("first", ends->front());
  const Expr joined =
      context.emitWithResult(ir::action(Action::Union, set, *ends, call.range()), "joined", TypeKind::Bool);
  return context.snapshot("merged",
                          selectResult(joined, ir::query(Op::Find, point, set, {first}, call.range()),
                                       ir::constant(point, 0), call.range()));
}

}  // namespace

std::optional<TypeKind> additionKind(std::string_view method) {
  for (const auto& [name, kind] : additions)
    if (method == name) return kind;
  return std::nullopt;
}

std::vector<Builtin> objectMethods() {
  constexpr TypeKind graph = TypeKind::Graph;
  constexpr TypeKind point = TypeKind::Point;
  constexpr TypeKind collection = TypeKind::Collection;
  constexpr TypeKind set = TypeKind::Set;
  std::vector<Builtin> all = {
      command(graph, "read", Action::Read, {TypeKind::String}),
      command(graph, "write", Action::Write, {TypeKind::String}),
      command(graph, "makeUndirected", Action::MakeUndirected, {}),
      command(graph, "makeSimple", Action::MakeSimple, {}),
      command(graph, "mergeEdges", Action::MergeEdges, {}),
      operation(graph, "getedge", Op::EdgeBetween, {point, point}, TypeKind::Edge),
      operation(graph, "hasEdge", Op::HasEdge, {point, point}, TypeKind::Bool),
      {graph, "addEdge", 2, 3, Effect::Anywhere, lowerAddEdge},
      {graph, "addPoint", 0, 0, Effect::Anywhere, lowerAddPoint},
      {graph, "delEdge", 1, 1, Effect::Anywhere, lowerDelEdge},
      {graph, "deledge", 1, 1, Effect::Anywhere, lowerDelEdge},
      command(graph, "delPoint", Action::DelPoint, {point}, TypeKind::Void, Effect::Anywhere),
      command(graph, "delpoint", Action::DelPoint, {point}, TypeKind::Void, Effect::Anywhere),
      {graph, "readProperties", 2, anyNumber, Effect::Host, lowerReadProperties},
      {graph, "getweight", 2, 2, Effect::None, lowerWeight},
      {graph, "getWeight", 2, 2, Effect::None, lowerWeight},
      {graph, "pointById", 1, 1, Effect::None, lowerPointById},

      {point, "getOutDegree", 0, 0, Effect::None, lowerDegree},
      {point, "getInDegree", 0, 0, Effect::None, lowerDegree},
      {point, "getOutNeighbours", 0, 0, Effect::None, lowerDegree},

      {collection, "add", 1, 1, Effect::Anywhere, lowerAppend},
      {collection, "push", 1, 1, Effect::Anywhere, lowerAppend},
      {collection, "del", 1, 1, Effect::Anywhere, lowerPop},
      {collection, "clear", 0, 0, Effect::Anywhere, lowerClear},
      {collection, "contains", 1, 1, Effect::None, lowerContains},
      {collection, "getSize", 0, 0, Effect::None, lowerSize},
      {collection, "empty", 0, 0, Effect::None, lowerSize},
      {collection, "OrderByIntValue", 2, 2, Effect::Host, lowerOrder},
      command(collection, "sort", Action::Sort, {}, TypeKind::Void, Effect::Anywhere),

      operation(set, "find", Op::Find, {point}, point),
      operation(set, "Findcompress", Op::Find, {point}, point),
      command(set, "Union", Action::Union, {point, point}, TypeKind::Bool, Effect::Anywhere),
      {set, "Merge", 2, 2, Effect::Anywhere, lowerMerge},
  };
  for (const auto& addition : additions)
    all.push_back({graph, addition.first, 2, 2, Effect::Host, lowerAddition});
  return all;
}

}  // namespace fal::sema
