// Which graph a point or an edge belongs to, and the properties that Falcon attaches to graphs.
#include <algorithm>

#include "compiler/sema/builtins.h"
#include "compiler/sema/lowering.h"

namespace fal::sema {
namespace {

const Var* firstOrigin(const Context& context, const Var* graph) {
  while (context.origins.count(graph) != 0) graph = context.origins.at(graph);
  return graph;
}

/// The graphs that the nearest function with any can name; the globals come last.
std::vector<Var*> graphsInSight(const Context& context) {
  std::vector<Var*> graphs;
  for (const Frame* frame = context.frame; frame != nullptr && graphs.empty(); frame = frame->caller) {
    for (const Names& scope : frame->scopes) {
      for (const auto& [name, symbol] : scope) {
        const bool isGraph = symbol.value && symbol.value->type.kind == TypeKind::Graph;
        if (isGraph && std::count(graphs.begin(), graphs.end(), symbol.value->var) == 0)
          graphs.push_back(symbol.value->var);
      }
    }
  }
  return graphs;
}

/// Whether a property of this kind is a member of such an object.
bool isMemberOf(TypeKind property, TypeKind object) {
  return object == TypeKind::Graph ||
         property == (object == TypeKind::Point ? TypeKind::PointProperty : TypeKind::EdgeProperty);
}

Var* ownProperty(Context& context, const Var* graph, TypeKind object, std::string_view name) {
  for (Var* property : context.attached[graph])
    if (property->name == name && isMemberOf(property->type.kind, object)) return property;
  const Var* origin = firstOrigin(context, graph);
  const bool inherits = context.subgraphs.count(graph) != 0 && origin != graph && object == TypeKind::Point;
  return inherits ? ownProperty(context, origin, object, name) : nullptr;
}

/// A function that nobody calls might be given a graph with any property that the program adds.
Var* supposedProperty(Context& context, TypeKind object, std::string_view name) {
  const auto [first, last] = context.outline->additions.equal_range(name);
  for (auto each = first; each != last; ++each) {
    const std::vector<const ast::Expr*>& call = each->second->operands;
    const TypeKind kind = *additionKind(call[0]->name.text);
    if (isMemberOf(kind, object)) return addProperty(context, context.standIn, kind, *call[1], *call[2]);
  }
  return nullptr;
}

}  // namespace

Var* soleGraph(const Context& context, bool anyRelative) {
  const std::vector<Var*> graphs = graphsInSight(context);
  const auto countsAsFirst = [&](const Var* graph) {
    return graph == graphs[0] || (anyRelative && related(context, graph, graphs[0]));
  };
  return !graphs.empty() && std::all_of(graphs.begin(), graphs.end(), countsAsFirst) ? graphs[0]
                                                                                     : context.standIn;
}

Var* graphOf(Context& context, const Expr& element, SourceRange range, bool anyRelative) {
  Var* graph = element->type.graph != nullptr ? element->type.graph : soleGraph(context, anyRelative);
  if (graph == nullptr) context.failInCall(Diag::AmbiguousGraph, range, {toString(element->type)});
  return graph;
}

Expr idOf(Context& context, const Expr& point, SourceRange range) {
  Var* graph = graphOf(context, point, range, true);
  return graph != nullptr ? ir::query(Op::PointId, TypeKind::String, graph, {point}, range) : nullptr;
}

void relate(Context& context, const Var* graph, Var* origin) {
  if (!related(context, graph, origin)) context.origins[firstOrigin(context, graph)] = origin;
}

bool related(const Context& context, const Var* a, const Var* b) {
  return firstOrigin(context, a) == firstOrigin(context, b);
}

bool checkEdgeGraph(Context& context, const Var* used, const Var* owner, SourceRange range) {
  if (used == nullptr || owner == nullptr || used == owner) return true;
  if (context.subgraphs.count(used) == 0 && context.subgraphs.count(owner) == 0) return true;
  context.failInCall(Diag::WrongGraph, range, {used->name, owner->name});
  return false;
}

Var* attach(Context& context, Var* graph, const ast::Name& name, Type type) {
  if (type.isProperty()) type.graph = graph;
  for (Var* earlier : context.attached[graph]) {
    if (earlier->name != name.text || earlier->type.kind != type.kind) continue;
    if (earlier->type != type && graph != context.standIn)
      context.diagnostics.report(Diag::Redefinition, name.range, {name.str()})
          .note(Diag::DeclaredHere, earlier->range, {name.str()});
    return earlier;
  }
  Var* property = context.module.newVar(name.str(), type, name.range);
  property->storage = graph->storage;
  context.attached[graph].push_back(property);
  context.emit(ir::declare(property));
  return property;
}

Var* addProperty(Context& context, Var* graph, TypeKind kind, const ast::Expr& name, const ast::Expr& type) {
  if (name.kind != ast::ExprKind::Name) {
    context.fail(Diag::Expected, name.range, {"the property's name"});
    return nullptr;
  }
  std::optional<Type> held = resolveArgument(context, type);
  if (held && kind == TypeKind::Array && held->kind == TypeKind::Struct) {
    context.fail(Diag::Unsupported, type.range, {"new kinds of element ('addProperty' with a struct)"});
    return nullptr;
  }
  if (held) held = holderOf(context, kind, *held, nullptr, type.range, kind == TypeKind::Array ? 1 : 0);
  return held ? attach(context, graph, name.name, *held) : nullptr;
}

Var* findAttached(Context& context, const Expr& object, std::string_view name) {
  if (context.outline->additions.count(name) == 0) return nullptr;
  const TypeKind kind = object->type.kind;
  Var* known = kind == TypeKind::Graph ? object->var : object->type.graph;
  std::vector<Var*> found;
  for (const Var* graph : known != nullptr ? std::vector<Var*>{known} : graphsInSight(context))
    if (Var* property = ownProperty(context, graph, kind, name)) found.push_back(property);
  if (found.size() == 1) return found[0];
  return context.standIn != nullptr ? supposedProperty(context, kind, name) : nullptr;
}

}  // namespace fal::sema
