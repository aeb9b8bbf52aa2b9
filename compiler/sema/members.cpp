// `a.b` and `a[i]`.
#include <algorithm>

#include "compiler/sema/builtins.h"
#include "compiler/sema/lowering.h"
#include "compiler/sema/suggestions.h"

namespace fal::sema {
namespace {

using ir::Direction;
using ir::Domain;

struct List {
  TypeKind owner;
  std::string_view name;
  Domain domain;
  Direction direction;
  bool givesEdges;
};

constexpr List lists[] = {
    {TypeKind::Graph, "points", Domain::Points, Direction::Out, false},
    {TypeKind::Graph, "edges", Domain::Edges, Direction::Out, true},
    {TypeKind::Point, "outnbrs", Domain::Neighbours, Direction::Out, false},
    {TypeKind::Point, "innbrs", Domain::Neighbours, Direction::In, false},
    {TypeKind::Point, "nbrs", Domain::Neighbours, Direction::Both, false},
    {TypeKind::Point, "outedges", Domain::Neighbours, Direction::Out, true},
    {TypeKind::Point, "inedges", Domain::Neighbours, Direction::In, true},
};

/// A member that is one operation. A Void result is the graph's weight.
struct Query {
  TypeKind owner;
  std::string_view name;
  Op op;
  TypeKind result;
};

constexpr Query queries[] = {
    {TypeKind::Graph, "npoints", Op::PointCount, TypeKind::Int},
    {TypeKind::Graph, "nedges", Op::EdgeCount, TypeKind::Long},
    {TypeKind::Graph, "isUndirected", Op::IsUndirected, TypeKind::Bool},
    {TypeKind::Point, "x", Op::Convert, TypeKind::Int},
    {TypeKind::Point, "id", Op::PointId, TypeKind::String},
    {TypeKind::Point, "isdel", Op::IsDeleted, TypeKind::Bool},
    {TypeKind::Edge, "isdel", Op::IsDeleted, TypeKind::Bool},
    {TypeKind::Edge, "src", Op::EdgeSource, TypeKind::Point},
    {TypeKind::Edge, "dst", Op::EdgeTarget, TypeKind::Point},
    {TypeKind::Edge, "twin", Op::EdgeTwin, TypeKind::Edge},
    {TypeKind::Edge, "weight", Op::EdgeWeight, TypeKind::Void},
    {TypeKind::Collection, "size", Op::Size, TypeKind::Long},
};

template <typename Entry, size_t count>
const Entry* findIn(const Entry (&table)[count], const Expr& object, std::string_view name) {
  const Entry* found = std::find_if(table, table + count, [&](const Entry& entry) {
    return entry.owner == object->type.kind && entry.name == name;
  });
  return found != table + count ? found : nullptr;
}

Expr applyQuery(Context& context, const Query& query, const Expr& object, SourceRange range) {
  if (object->type.isObject()) return ir::query(query.op, query.result, object->var, {}, range);
  if (query.op == Op::Convert) return ir::convert(query.result, object);
  if (query.op == Op::PointId) return idOf(context, object, range);
  Var* graph = graphOf(context, object, range);
  if (graph == nullptr) return nullptr;
  const Type type = query.result == TypeKind::Void ? *graph->type.element : elementType(query.result, graph);
  return ir::query(query.op, type, graph, {object}, range);
}

/// Points that a property holds are those of its own graph, unless its type says otherwise.
Expr elementOf(Context& context, Var* property, const Expr& key, SourceRange range) {
  if (!key) return nullptr;
  Var* graph = property->type.graph;
  if (key->type.kind == TypeKind::Edge && !checkEdgeGraph(context, key->type.graph, graph, range))
    return nullptr;
  const Expr element = ir::element(property, key, range);
  return element->type.graph == nullptr ? inGraph(element, graph) : element;
}

bool hasProperties(const Type& type) {
  return type.kind == TypeKind::Graph || type.kind == TypeKind::Point || type.kind == TypeKind::Edge;
}

Expr unknownMember(Context& context, const Expr& object, const ast::Name& name) {
  const TypeKind kind = object->type.kind;
  if (findBuiltin(kind, name.text) != nullptr)
    return context.fail(Diag::NotAValue, name.range,
                        {"'" + name.str() + "' is a method; write '" + name.str() + "(...)'"});
  std::vector<std::string> known;
  for (const List& list : lists)
    if (list.owner == kind) known.emplace_back(list.name);
  for (const Query& query : queries)
    if (query.owner == kind) known.emplace_back(query.name);
  if (kind == TypeKind::Struct)
    for (const auto& field : object->type.record->fields) known.push_back(field.name);
  if (!hasProperties(object->type))
    return context.fail(Diag::UnknownMember, name.range,
                        {name.str(), describe(object), suggestion(name.text, known)});

  const bool added = context.outline->additions.count(name.text) != 0;
  if (added && kind != TypeKind::Graph && graphOf(context, object, name.range) == nullptr) return nullptr;
  for (const auto& addition : context.outline->additions) known.emplace_back(addition.first);
  const Symbol* variable = context.lookup(name);
  std::string hint = suggestion(name.text, known);
  if (variable != nullptr && variable->value && variable->value->type.isProperty())
    hint = "; did you mean '" + name.str() + "[...]'?";
  return context.failInCall(Diag::UnknownProperty, name.range, {name.str(), describe(object), hint});
}

/// A neighbour or an edge on one side of a point.
Expr thingAt(const Things& things, Direction side, const Expr& index, SourceRange range) {
  Var* graph = things.object;
  const bool out = side == Direction::Out;
  Expr edge = ir::query(out ? Op::OutEdgeAt : Op::InEdgeAt, elementType(TypeKind::Edge, graph), graph,
                        {things.point, index}, range);
  if (things.givesEdges) return edge;
  return ir::query(out ? Op::EdgeTarget : Op::EdgeSource, elementType(TypeKind::Point, graph), graph, {edge},
                   range);
}

Expr degreeOf(const Things& things, Op side, SourceRange range) {
  return ir::convert(TypeKind::Long, ir::query(side, TypeKind::Int, things.object, {things.point}, range));
}

/// `p.nbrs.size` and its like.
Expr countOf(const Things& things, SourceRange range) {
  if (!things.point)
    return things.givesEdges ? ir::query(Op::EdgeCount, TypeKind::Long, things.object, {}, range)
                             : ir::convert(TypeKind::Long, ir::query(Op::PointCount, TypeKind::Int,
                                                                     things.object, {}, range));
  Expr out = degreeOf(things, Op::OutDegree, range);
  Expr in = degreeOf(things, Op::InDegree, range);
  if (things.direction != Direction::Both) return things.direction == Direction::Out ? out : in;
  return selectResult(ir::query(Op::IsUndirected, TypeKind::Bool, things.object, {}, range), out,
                      ir::binary(Op::Add, out, in, range), range);
}

/// `p.nbrs[i]`. An index that is out of range fails among the out-neighbours, where it is as the user wrote
/// it.
Expr neighbourAt(const Things& things, const Expr& index, SourceRange range) {
  const Expr out = degreeOf(things, Op::OutDegree, range);
  const Expr inIndex = ir::binary(Op::Subtract, index, out, range);
  const Expr inward = ir::conjunction(ir::binary(Op::GreaterEqual, index, out, range),
                                      ir::binary(Op::Less, index, countOf(things, range), range));
  return selectResult(inward, thingAt(things, Direction::In, inIndex, range),
                      thingAt(things, Direction::Out, index, range), range);
}

Expr indexThings(Context& context, const Things& things, const ast::Expr& expr) {
  const ast::Expr& position = *expr.operands[1];
  const Type type = elementType(things.givesEdges ? TypeKind::Edge : TypeKind::Point, things.object);
  Expr index = lowerValue(context, position);
  if (index && !things.point && index->type == type) return inGraph(index, things.object);
  if (!index || !require(context, index, isWhole(index->type), "an integer", position.range)) return nullptr;
  index = ir::convert(TypeKind::Long, index);
  if (!things.point)
    return ir::query(things.givesEdges ? Op::EdgeAt : Op::PointAt, type, things.object, {index}, expr.range);
  return things.direction == Direction::Both ? neighbourAt(things, index, expr.range)
                                             : thingAt(things, things.direction, index, expr.range);
}

/// `text[k]`, which is 0 past the end.
Expr characterOf(Context& context, const Expr& text, const Expr& index, SourceRange range) {
  if (!context.requireHost("a string", range)) return nullptr;
  if (index->op != Op::Constant || index->integer < 0)
    return context.fail(Diag::Unsupported, range, {"indexing a string with a variable; use 'sscanf'"});
  Var* character = context.newVar("character", TypeKind::Char, range);
  context.emit(ir::declare(character));
  ir::Stmt scan = ir::action(ir::Action::Scan, nullptr, {text, ir::use(character, range)}, range);
  scan.text = index->integer == 0 ? "%c" : "%*" + std::to_string(index->integer) + "c%c";
  context.emit(std::move(scan));
  return ir::convert(TypeKind::Int, ir::use(character, range));
}

Expr indexValue(Context& context, const Expr& base, const ast::Expr& expr) {
  const TypeKind kind = base->type.kind;
  if (awaitsIndex(base)) return indexDense(context, base, expr);
  if (base->type.isProperty()) {
    const TypeKind key = kind == TypeKind::PointProperty ? TypeKind::Point : TypeKind::Edge;
    return elementOf(context, base->var, lowerWhole(context, key, *expr.operands[1]), expr.range);
  }
  const bool isArgv = isArgumentList(base);
  const bool indexable =
      isArgv || kind == TypeKind::Array || kind == TypeKind::Collection || kind == TypeKind::String;
  if (!require(context, base, indexable, "an array, a property, a collection or a matrix",
               expr.operands[0]->range))
    return nullptr;
  const Expr index = lowerWhole(context, TypeKind::Long, *expr.operands[1]);
  if (!index) return nullptr;
  if (isArgv) return ir::makeExpr(Op::Argument, TypeKind::String, {index}, expr.range);
  if (kind == TypeKind::String) return characterOf(context, base, index, expr.range);
  return kind == TypeKind::Array ? arrayElement(base, index, expr.range) : itemOf(base, index, expr.range);
}

}  // namespace

Type elementType(TypeKind kind, Var* graph) {
  Type type(kind);
  type.graph = graph;
  return type;
}

Expr itemOf(const Expr& collection, Expr index, SourceRange range) {
  return ir::query(Op::Item, *collection->type.element, collection->var, {std::move(index)}, range);
}

Expr sizeOfCollection(const Expr& collection, SourceRange range) {
  return ir::query(Op::Size, TypeKind::Long, collection->var, {}, range);
}

bool listedThings(Context& context, const Expr& object, const ast::Expr& member,
                  std::optional<Things>& things) {
  const List* list = findIn(lists, object, member.name.text);
  if (list == nullptr) return false;
  const bool ofPoint = list->owner == TypeKind::Point;
  if (Var* graph = ofPoint ? graphOf(context, object, member.operands[0]->range) : object->var)
    things = {list->domain, graph, ofPoint ? object : nullptr, list->direction, list->givesEdges, {}};
  return true;
}

Expr memberOf(Context& context, const Expr& object, const ast::Expr& member) {
  const ast::Name& name = member.name;
  const Type& type = object->type;
  if (awaitsIndex(object)) return denseMember(context, object, member);
  if (type.kind == TypeKind::Struct) {
    for (size_t i = 0; i < type.record->fields.size(); ++i)
      if (type.record->fields[i].name == name.text) return fieldOf(object, i, member.range);
  }
  if (Var* property = hasProperties(type) ? findAttached(context, object, name.text) : nullptr)
    return type.isObject() ? ir::use(property, member.range)
                           : elementOf(context, property, object, member.range);
  if (const Query* query = findIn(queries, object, name.text))
    return applyQuery(context, *query, object, member.range);
  if (type.kind == TypeKind::Collection && name.text == "items") return object;

  const List* list = findIn(lists, object, name.text);
  if (list == nullptr) return unknownMember(context, object, name);
  Var* reduced = context.setting.reduced;
  if (reduced != nullptr && type.isObject() && list->givesEdges == (reduced->type.kind == TypeKind::Edge))
    return inGraph(ir::use(reduced, member.range), object->var);
  return context.fail(Diag::NotAValue, member.range,
                      {"'" + name.str() + "' can only be looped over, indexed or asked for its 'size'"});
}

namespace {

/// Lowers `base`, and gives it to `ofValue`, or to `ofList` if it is a graph's or a point's list.
template <typename OfList, typename OfValue>
Expr withBase(Context& context, const ast::Expr& base, OfList ofList, OfValue ofValue) {
  const bool isMember = base.kind == ast::ExprKind::Member;
  Expr value = base.kind == ast::ExprKind::Index ? lowerIndex(context, base)
                                                 : lower(context, isMember ? *base.operands[0] : base);
  if (value && isMember) {
    std::optional<Things> things;
    if (listedThings(context, value, base, things)) return things ? ofList(*things) : nullptr;
    value = memberOf(context, value, base);
  }
  return value ? ofValue(value) : nullptr;
}

}  // namespace

Expr lowerMember(Context& context, const ast::Expr& member) {
  const auto ofValue = [&](const Expr& object) { return memberOf(context, object, member); };
  // In a `ReduxSum=`, `g.points.size` is a property of each point.
  if (member.name.text == "size" && context.setting.reduced == nullptr)
    return withBase(
        context, *member.operands[0], [&](const Things& things) { return countOf(things, member.range); },
        ofValue);
  const bool ofShape = member.operands[0]->kind == ast::ExprKind::Index &&
                       (member.name.text == "rows" || member.name.text == "cols");
  const Expr object =
      ofShape ? lowerIndex(context, *member.operands[0]) : lower(context, *member.operands[0]);
  return object ? ofValue(object) : nullptr;
}

Expr lowerIndex(Context& context, const ast::Expr& index) {
  return withBase(
      context, *index.operands[0], [&](const Things& things) { return indexThings(context, things, index); },
      [&](const Expr& value) { return indexValue(context, value, index); });
}

}  // namespace fal::sema
