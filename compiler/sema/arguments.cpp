// Matching the arguments of a call to a function's parameters.
#include <algorithm>
#include <numeric>

#include "compiler/sema/lowering.h"

namespace fal::sema {
namespace {

std::optional<Type> parameterType(Context& context, const ast::Declarator& parameter, const Expr& argument) {
  const bool givenArray = argument && argument->type.kind == TypeKind::Array;
  std::optional<Type> type = givenArray ? resolve(context, parameter) : resolveVariable(context, parameter);
  if (!type || type->kind != TypeKind::Void) return type;
  context.fail(Diag::BadDeclaration, parameter.range, {"a parameter cannot be 'void'"});
  return std::nullopt;
}

Expr madeUp(Context& context, const ast::Declarator& parameter, Type type) {
  if (type.isProperty() && type.graph == nullptr) type.graph = context.standIn;
  return ir::use(context.newVar(parameter.name.str(), withWeights(type), parameter.range));
}

Expr matchObject(Context& context, const Type& type, const Expr& argument, SourceRange range) {
  const bool anyElement = type.isGeneric() && (!type.element || context.standIn != nullptr);
  if (anyElement && argument->type.kind == type.kind) return argument;
  if (!coerce(context, type, argument, range)) return nullptr;
  if (type.kind == TypeKind::Collection)
    return type.element->graph != nullptr ? retyped(argument, type) : argument;
  const Var* own = argument->type.graph;
  if (type.graph == nullptr || context.standIn != nullptr) return argument;
  if (!related(context, own, type.graph))
    return context.fail(Diag::WrongGraph, range, {own->name, type.graph->name});
  if (type.kind == TypeKind::EdgeProperty && !checkEdgeGraph(context, own, type.graph, range)) return nullptr;
  return argument;
}

/// Whether a parameter that is written `T name[]` takes it.
bool fitsAnyLength(const Type& type, const Expr& argument) {
  if (type.kind != TypeKind::Array || type.length != 0) return false;
  if (isArgumentList(argument)) return type.element->kind == TypeKind::String;
  return argument->type.kind == TypeKind::Array && *argument->type.element == *type.element;
}

/// `onlyGraph` is what the function's one Graph parameter is bound to, if it has exactly one.
Expr matchArgument(Context& context, const Type& type, const Expr& argument, SourceRange range,
                   Var* onlyGraph) {
  if (!argument) return nullptr;
  if (type.isObject()) return matchObject(context, type, argument, range);
  if (fitsAnyLength(type, argument)) return argument;
  const Expr value = coerce(context, type, argument, range);
  if (!value) return nullptr;
  if (type.graph != nullptr) return inGraph(value, type.graph);
  // A point of `g` that comes with a copy or a subgraph of `g` is meant as one of that.
  Var* own = value->type.graph;
  const bool follows = onlyGraph != nullptr &&
                       (own == nullptr || (type.kind == TypeKind::Point && related(context, own, onlyGraph)));
  return inGraph(value, follows ? onlyGraph : own);
}

}  // namespace

bool checkArgumentCount(Context& context, const ast::Expr& call, size_t least, size_t most,
                        const ast::Function* function) {
  const size_t count = call.operands.size() - 1;
  if (count >= least && count <= most) return true;
  const std::string bound = least == most ? "" : count < least ? "at least " : "at most ";
  const ast::Name& name = call.operands[0]->name;
  Diagnostic& diagnostic = context.diagnostics.report(
      Diag::ArgumentCount, call.range,
      {name.str(), bound + std::to_string(count < least ? least : most), std::to_string(count)});
  if (function != nullptr) diagnostic.note(Diag::DeclaredHere, function->head.name.range, {name.str()});
  return false;
}

bool bindArguments(Context& context, const ast::Expr* call, std::vector<Expr>& arguments) {
  const std::vector<ast::Declarator>& parameters = context.frame->function->parameters;
  // Graphs go first, since other types name them.
  std::vector<size_t> order(parameters.size());
  std::iota(order.begin(), order.end(), 0);
  const auto isGraph = [&](size_t i) {
    return parameters[i].type->kind == TypeKind::Graph ||
           (arguments[i] && arguments[i]->type.kind == TypeKind::Graph);
  };
  const auto graphs = std::stable_partition(order.begin(), order.end(), isGraph) - order.begin();

  for (const size_t i : order) {
    const ast::Declarator& parameter = parameters[i];
    Expr& argument = arguments[i];
    Var* onlyGraph = graphs == 1 && arguments[order[0]] ? arguments[order[0]]->var : nullptr;
    const std::optional<Type> type = parameterType(context, parameter, argument);
    if (!type) {
      argument = nullptr;
    } else if (call == nullptr) {
      argument = madeUp(context, parameter, *type);
    } else {
      const ast::Expr& written = argument ? *call->operands[i + 1] : *parameter.initial;
      argument = matchArgument(context, *type, argument ? argument : lower(context, written), written.range,
                               onlyGraph);
    }
    context.bindValue(parameter.name, argument, parameter.isReadOnly());
  }
  return !anyInvalid(arguments);
}

}  // namespace fal::sema
