// The intrinsics of dense algebra. Each is a function of runtime/program/dense.h, or one in a Fal file of
// stdlib/dense/.
#include <algorithm>

#include "compiler/sema/builtins.h"
#include "compiler/sema/lowering.h"

namespace fal::sema {
namespace {

struct Parameter {
  const char* name;
  /// A dense object without an element type holds the call's one floating type.
  Type type;
  bool changed = false;
  std::optional<int> fallback = std::nullopt;
};

using Signature = std::vector<Parameter>;
/// For each of an intrinsic's first signatures, the function of lu.fal that does its work.
using Bodies = std::vector<const char*>;

bool suits(const Parameter& parameter, const Expr& argument) {
  const Type& type = argument->type;
  if (!parameter.type.isObject()) return converted(parameter.type, argument) != nullptr;
  if (type.kind != parameter.type.kind) return false;
  return parameter.type.element ? type == parameter.type : !type.isDense() || type.element->isFloating();
}

bool suitsAll(const Signature& signature, const std::vector<Expr>& arguments) {
  for (size_t i = 0; i < signature.size(); ++i)
    if (i < arguments.size() ? !suits(signature[i], arguments[i]) : !signature[i].fallback) return false;
  return arguments.size() <= signature.size();
}

std::string spelled(const std::vector<Signature>& signatures) {
  std::string text;
  for (const Signature& signature : signatures) {
    text += text.empty() ? "(" : " or (";
    for (const Parameter& parameter : signature) {
      text += (&parameter == signature.data() ? "" : ", ") + toString(parameter.type) + " " + parameter.name;
      if (parameter.fallback)
        text +=
            parameter.type.kind == TypeKind::Bool ? " = false" : " = " + std::to_string(*parameter.fallback);
    }
    text += ")";
  }
  return text;
}

std::optional<std::vector<Expr>> lowerAll(Context& context, const Call& call) {
  std::vector<Expr> arguments;
  for (size_t i = 0; i < call.count(); ++i) arguments.push_back(lower(context, call[i]));
  if (anyInvalid(arguments)) return std::nullopt;
  return arguments;
}

/// The floating type that the dense arguments hold; nothing if it reported that they differ.
std::optional<Type> realOf(Context& context, const Call& call, const std::vector<Expr>& arguments) {
  std::optional<Type> real;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Type& type = arguments[i]->type;
    if (!type.isDense() || !type.element->isFloating()) continue;
    // The elements of a made-up matrix may be of either type.
    if (real && *real != *type.element && context.standIn == nullptr) {
      context.failInCall(Diag::MixedElements, call[i].range,
                         {call.name().str(), toString(*real), toString(*type.element)});
      return std::nullopt;
    }
    real = *type.element;
  }
  return real.value_or(TypeKind::Double);
}

Expr invokeInFile(Context& context, const Call& call, const char* file, const char* function,
                  const Type& real, const std::vector<Expr>& arguments) {
  const Outline* library = context.loadLibrary(file, real, call.range());
  if (library == nullptr) return nullptr;
  const SaveAndRestore<const Outline*> names(context.outline, library);
  const SaveAndRestore<std::optional<SourceRange>> place(context.libraryCall,
                                                         context.libraryCall.value_or(call.range()));
  return invoke(context, *library->functions.find(function)->second, call.syntax, arguments);
}

Expr lowerNative(Context& context, const Call& call, const std::vector<Signature>& signatures,
                 const Bodies& bodies) {
  std::optional<std::vector<Expr>> arguments = lowerAll(context, call);
  if (!arguments) return nullptr;
  const auto signature = std::find_if(signatures.begin(), signatures.end(),
                                      [&](const Signature& each) { return suitsAll(each, *arguments); });
  if (signature == signatures.end())
    return context.failInCall(Diag::BadIntrinsic, call.range(), {call.name().str(), spelled(signatures)});
  const std::optional<Type> real = realOf(context, call, *arguments);
  if (!real) return nullptr;
  int64_t changed = 0;
  for (size_t i = 0; i < signature->size(); ++i) {
    const Parameter& parameter = (*signature)[i];
    if (i == arguments->size())
      arguments->push_back(ir::constant(parameter.type, parameter.fallback.value_or(0)));
    Expr& argument = (*arguments)[i];
    if (!parameter.type.isObject()) argument = converted(parameter.type, argument);
    if (!parameter.changed) continue;
    argument = writable(context, call[i], argument);
    changed |= int64_t{1} << i;
  }
  if (anyInvalid(*arguments)) return nullptr;
  if (const size_t number = signature - signatures.begin(); number < bodies.size())
    return invokeInFile(context, call, "lu", bodies[number], *real, *arguments);
  return emitIntrinsic(context, call.name().str(), std::move(*arguments), changed, call.range());
}

Builtin native(const char* name, const std::vector<Signature>& signatures, bool forLibraries = false,
               const Bodies& bodies = {}) {
  const auto lowerer = [=](Context& context, const Call& call) {
    return lowerNative(context, call, signatures, bodies);
  };
  return {TypeKind::Void, name, 0, anyNumber, Effect::Host, lowerer, forLibraries};
}

/// The function of this name in `file`, or in `fileForGraphs` if its first argument is a graph.
Builtin inFal(const char* name, const char* file, const char* fileForGraphs = nullptr) {
  const auto lowerer = [=](Context& context, const Call& call) -> Expr {
    const std::optional<std::vector<Expr>> arguments = lowerAll(context, call);
    const std::optional<Type> real = arguments ? realOf(context, call, *arguments) : std::nullopt;
    if (!real) return nullptr;
    const bool onGraph = fileForGraphs != nullptr && arguments->front()->type.kind == TypeKind::Graph;
    return invokeInFile(context, call, onGraph ? fileForGraphs : file, name, *real, *arguments);
  };
  return {TypeKind::Void, name, 1, anyNumber, Effect::Host, lowerer};
}

Expr lowerResize(Context& context, const Call& call) {
  return reshape(context, call.object, {call.syntax.operands.begin() + 1, call.syntax.operands.end()},
                 call.range());
}

Expr lowerFile(Context& context, const Call& call) {
  return emitIntrinsic(context, call.name().str(), {call.object, lowerAs(context, TypeKind::String, call[0])},
                       call.name().text == "read" ? 1 : 0, call.range());
}

}  // namespace

std::vector<Builtin> denseBuiltins() {
  constexpr TypeKind matrix = TypeKind::Matrix;
  constexpr TypeKind vector = TypeKind::Vector;
  constexpr TypeKind batch = TypeKind::Batch;
  constexpr TypeKind real = TypeKind::Double;
  const Type ints = ir::containerOf(vector, TypeKind::Int);
  const Type longs = ir::containerOf(vector, TypeKind::Long);
  const Parameter alpha = {"alpha", real, false, 1};
  const Parameter beta = {"beta", real, false, 0};
  const Parameter transposeA = {"transposeA", TypeKind::Bool, false, 0};
  const auto product = [&](TypeKind kind) -> Signature {
    return {{"a", kind},
            {"b", kind},
            {"c", kind, true},
            alpha,
            beta,
            transposeA,
            {"transposeB", TypeKind::Bool, false, 0}};
  };
  const auto onLists = [&](const Signature& more) {
    Signature all = {
        {"starts", longs, true}, {"others", ints, true}, {"values", vector, true}, {"shares", longs, true}};
    all.insert(all.end(), more.begin(), more.end());
    return std::vector<Signature>{all};
  };
  std::vector<Builtin> all = {
      native("gemm", {product(matrix), product(batch)}),
      native("gemv", {{{"a", matrix}, {"x", vector}, {"y", vector, true}, alpha, beta, transposeA}}),
      native("transpose", {{{"a", matrix}, {"result", matrix, true}}}),
      native("tridiagonal", {{{"bands", batch}, {"x", batch, true}}}),
      native("lu", {{{"a", matrix, true}, {"pivots", ints, true}}}, false, {"lu"}),
      native("solve",
             {{{"a", matrix}, {"x", matrix, true}},
              {{"a", matrix}, {"x", vector, true}},
              {{"lu", matrix}, {"pivots", ints}, {"x", matrix, true}},
              {{"lu", matrix}, {"pivots", ints}, {"x", vector, true}}},
             false, {"solveForMatrix", "solveForVector"}),
      native("factorColumns", {{{"a", matrix, true}, {"pivots", ints, true}, {"done", ints, true}}}, true),
      native("checkSystem", {{{"a", matrix}, {"x", matrix}}, {{"a", matrix}, {"x", vector}}}, true),
      native("listRatings", onLists({{"ratings", TypeKind::Graph}, {"bias", vector}, {"fitted", matrix}}),
             true),
      native("fitRows",
             onLists({{"factors", matrix, true},
                      {"side", TypeKind::Int},
                      {"implicit", TypeKind::Bool},
                      {"confidence", real},
                      {"fixed", real},
                      {"each", real},
                      {"steps", TypeKind::Int}}),
             true),
      native("fitColumn",
             onLists({{"factors", matrix, true},
                      {"state", matrix, true},
                      {"column", TypeKind::Int},
                      {"fixed", real},
                      {"each", real},
                      {"sweeps", TypeKind::Int}}),
             true),
      inFal("dot", "vectors"),
      inFal("norm", "vectors"),
      inFal("cg", "cg_on_matrix", "cg_on_graph"),
      inFal("als", "factorise"),
      inFal("ccd", "factorise"),
  };
  for (const TypeKind kind : {matrix, vector, batch})
    all.push_back({kind, "resize", 1, 3, Effect::Host, lowerResize});
  for (const TypeKind kind : {matrix, vector})
    for (const char* name : {"read", "write"}) all.push_back({kind, name, 1, 1, Effect::Host, lowerFile});
  return all;
}

}  // namespace fal::sema
