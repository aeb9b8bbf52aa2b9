#include "compiler/sema/builtins.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "compiler/sema/lowering.h"
#include "compiler/sema/suggestions.h"

namespace fal::sema {
namespace {

using Table = std::multimap<std::string, Builtin, std::less<>>;

const Table& table() {
  static const Table all = [] {
    Table result;
    for (const auto part : {arithmeticBuiltins, objectMethods, inputOutputBuiltins, denseBuiltins})
      for (const Builtin& builtin : part()) result.emplace(builtin.name, builtin);
    return result;
  }();
  return all;
}

/// Says why a name that C or Falcon knows cannot be called; gives false for any other name.
bool refuseKnown(Context& context, const ast::Name& name, bool isMethod) {
  struct Group {
    bool methods;
    const char* what;
    std::set<std::string_view> names;
  };
  static const std::vector<Group> groups = {
      {true,
       "one of Falcon's methods",
       {"readNodes", "sortEdges", "acyclic", "makePartition", "updatePartition", "updateFunction"}},
      {false,
       "a function of Falcon or CUDA",
       {"INCR", "DECR", "CAS", "genericbarrier", "atomicAdd", "rsqrtf"}},
      {false,
       "which allocates memory; use a property or a Collection",
       {"malloc", "calloc", "realloc", "free"}},
      {false,
       "one of C's string functions; use '==', '=', 'readLine' and 'sscanf'",
       {"strcmp", "strcpy", "strcat", "strlen", "sprintf", "snprintf", "fgets"}},
      {false, "which keeps a state; use 'random(seed, i)'", {"rand", "srand"}},
  };
  for (const Group& group : groups) {
    if (group.methods != isMethod || group.names.count(name.text) == 0) continue;
    context.fail(Diag::Unsupported, name.range, {"'" + name.str() + "', " + group.what});
    return true;
  }
  return false;
}

Expr unknownCallee(Context& context, const Expr& object, const ast::Name& name) {
  if (refuseKnown(context, name, object != nullptr)) return nullptr;
  if (!object && name.text == "range")
    return context.fail(Diag::NotAValue, name.range, {"a range can only be looped over"});
  std::vector<std::string> known;
  if (!object)
    for (const auto& function : context.outline->functions) known.emplace_back(function.first);
  for (const auto& [each, builtin] : table())
    if (builtin.owner == (object ? object->type.kind : TypeKind::Void) && !builtin.forLibraries)
      known.push_back(each);
  if (object)
    return context.fail(Diag::UnknownMethod, name.range,
                        {name.str(), describe(object), suggestion(name.text, known)});
  return context.fail(Diag::UnknownFunction, name.range, {name.str(), suggestion(name.text, known)});
}

}  // namespace

const Builtin* findBuiltin(TypeKind owner, std::string_view name) {
  const auto [first, last] = table().equal_range(name);
  const auto found =
      std::find_if(first, last, [&](const auto& entry) { return entry.second.owner == owner; });
  return found != last ? &found->second : nullptr;
}

bool isPureBuiltin(std::string_view name) {
  const auto [first, last] = table().equal_range(name);
  return std::all_of(first, last, [](const auto& entry) { return entry.second.effect == Effect::None; });
}

Expr callBuiltin(Context& context, const Expr& object, const ast::Expr& call, bool used) {
  const ast::Expr& callee = *call.operands[0];
  const Builtin* builtin = findBuiltin(object ? object->type.kind : TypeKind::Void, callee.name.text);
  if (builtin != nullptr && builtin->forLibraries && !context.libraryCall) builtin = nullptr;
  if (builtin == nullptr) return unknownCallee(context, object, callee.name);
  if (!checkArgumentCount(context, call, builtin->leastArguments, builtin->mostArguments)) return nullptr;
  if (builtin->effect == Effect::Host && !context.requireHost("'" + builtin->name + "'", call.range))
    return nullptr;
  const bool changesObject = object && builtin->effect != Effect::None && builtin->name != "write" &&
                             builtin->name != "readProperties";
  if (changesObject && !writable(context, *callee.operands[0], object)) return nullptr;
  return builtin->lower(context, {object, call, used});
}

Expr builtinConstant(std::string_view name) {
  const auto stream = [](int64_t number) {
    return ir::makeExpr({Op::StandardStream, TypeKind::File, {}, nullptr, number, 0, {}, {}});
  };
  constexpr int falconInfinity = 1234567890;
  static const std::map<std::string_view, Expr> constants = {
      {"INF", openConstant("INF")},
      {"NONE", openConstant("NONE")},
      {"NULL", ir::zero(TypeKind::File)},
      {"EOF", ir::constant(TypeKind::Int, -1)},
      {"stdin", stream(0)},
      {"stdout", stream(1)},
      {"stderr", stream(2)},
      {"MAX_INT", ir::constant(TypeKind::Int, falconInfinity)},
      {"INVALID", ir::constant(TypeKind::Int, falconInfinity)},
      {"INT_MAX", ir::greatest(TypeKind::Int)},
      {"INT_MIN", ir::least(TypeKind::Int)},
      {"UINT_MAX", ir::greatest(TypeKind::UInt)},
      {"LONG_MAX", ir::greatest(TypeKind::Long)},
      {"LONG_MIN", ir::least(TypeKind::Long)},
      {"ULONG_MAX", ir::greatest(TypeKind::ULong)},
      {"FLT_MAX", ir::realConstant(TypeKind::Float, FLT_MAX)},
      {"FLT_EPSILON", ir::realConstant(TypeKind::Float, FLT_EPSILON)},
      {"DBL_MAX", ir::realConstant(TypeKind::Double, DBL_MAX)},
      {"DBL_EPSILON", ir::realConstant(TypeKind::Double, DBL_EPSILON)},
      {"INFINITY", ir::greatest(TypeKind::Float)},
      {"M_PI", ir::realConstant(TypeKind::Double, M_PI)},
      {"M_E", ir::realConstant(TypeKind::Double, M_E)},
  };
  const auto found = constants.find(name);
  return found != constants.end() ? found->second : nullptr;
}

std::optional<std::vector<Expr>> lowerArguments(Context& context, const Call& call,
                                                const std::vector<Type>& types) {
  std::vector<Expr> arguments;
  for (size_t i = 0; i < types.size(); ++i) arguments.push_back(lowerAs(context, types[i], call[i]));
  if (anyInvalid(arguments)) return std::nullopt;
  return arguments;
}

Builtin operation(TypeKind owner, std::string name, Op op, const std::vector<Type>& parameters,
                  TypeKind result, Effect effect) {
  const auto lowerer = [=](Context& context, const Call& call) -> Expr {
    const auto arguments = lowerArguments(context, call, parameters);
    if (!arguments) return nullptr;
    Var* object = call.object ? call.object->var : nullptr;
    const Expr value = ir::query(op, result, object, *arguments, call.range());
    // A set's representative is of the same graph as the point that was asked about.
    Var* asked = owner == TypeKind::Set ? arguments->front()->type.graph : nullptr;
    return inGraph(value, asked != nullptr ? asked : owner == TypeKind::Set ? object->type.graph : object);
  };
  return {owner, std::move(name), parameters.size(), parameters.size(), effect, lowerer};
}

Builtin command(TypeKind owner, std::string name, ir::Action action, const std::vector<Type>& parameters,
                TypeKind result, Effect effect) {
  const auto lowerer = [=](Context& context, const Call& call) -> Expr {
    const auto arguments = lowerArguments(context, call, parameters);
    if (!arguments) return nullptr;
    return context.emitWithResult(
        ir::action(action, call.object ? call.object->var : nullptr, *arguments, call.range()), "result",
        call.used ? result : TypeKind::Void);
  };
  return {owner, std::move(name), parameters.size(), parameters.size(), effect, lowerer};
}

}  // namespace fal::sema
