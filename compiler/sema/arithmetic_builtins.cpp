// `math.h`, `min`, `max`, `swap`, and the updates `MIN`, `MAX`, `ADD` and their like.
#include "compiler/sema/builtins.h"
#include "compiler/sema/lowering.h"

namespace fal::sema {
namespace {

using ir::UpdateOp;

Builtin mathFunction(const std::string& name, size_t count, TypeKind type) {
  const auto lowerer = [=](Context& context, const Call& call) -> Expr {
    const auto arguments = lowerArguments(context, call, std::vector<Type>(count, type));
    return arguments ? ir::makeExpr({Op::Math, type, *arguments, nullptr, 0, 0, name, call.range()})
                     : nullptr;
  };
  return {TypeKind::Void, type == TypeKind::Float ? name + "f" : name, count, count, Effect::None, lowerer};
}

Expr lowerExtreme(Context& context, const Call& call) {
  const Expr first = lowerOperand(context, call[0]);
  return combine(context, call.name().text == "min" ? Op::Min : Op::Max, call.name(), first,
                 lowerOperand(context, call[1]), call.range());
}

Expr lowerAbs(Context& context, const Call& call) {
  Expr value = lowerValue(context, call[0]);
  if (!value || !require(context, value, value->type.isScalar(), "a number", call[0].range)) return nullptr;
  value = ir::convert(promoted(value->type), value);
  const bool hasSign = value->type.isSigned() || value->type.isFloating();
  return hasSign ? ir::makeExpr(Op::Abs, value->type, {value}, call.range()) : value;
}

/// `isnan`, `isinf` and `isfinite`.
Expr lowerClassification(Context& context, const Call& call) {
  Expr value = lowerValue(context, call[0]);
  if (value && !value->type.isFloating()) value = coerce(context, TypeKind::Double, value, call[0].range);
  if (!value) return nullptr;
  if (call.name().text == "isnan") return ir::binary(Op::NotEqual, value, value, call.range());
  const Expr size = ir::makeExpr(Op::Abs, value->type, {value}, call.range());
  return ir::binary(call.name().text == "isinf" ? Op::Equal : Op::Less, size, ir::greatest(value->type),
                    call.range());
}

Expr lowerSwap(Context& context, const Call& call) {
  const Expr a = writable(context, call[0], lower(context, call[0]));
  const Expr b = writable(context, call[1], lower(context, call[1]));
  if (!a || !b) return nullptr;
  if (a->type != b->type)
    return context.fail(Diag::BadOperands, call.range(), {"swap", describe(a), describe(b)});
  // The first place is stored to before anything has changed.
  exchange(context, a, pinned(context, b), call.range());
  return nothing();
}

/// The value of an update, in the type of its place.
Expr updateValue(Context& context, const Call& call, UpdateOp op, const Expr& place) {
  Expr value = lowerOperand(context, call[1]);
  if (!place || !value) return nullptr;
  const Type& type = place->type;
  const bool orders = op == UpdateOp::Min || op == UpdateOp::Max;
  const bool adds = op == UpdateOp::Add;
  const bool suits = orders ? type.isScalar()
                     : adds ? type.isArithmetic() && type.kind != TypeKind::Bool
                            : type.isInteger();
  if (!require(context, place, suits,
               orders ? "a number or a point"
               : adds ? "a number"
                      : "an integer",
               call[0].range))
    return nullptr;
  if (value->type.isFloating() && !type.isFloating())
    return context.failInCall(Diag::FloatingUpdate, call[1].range, {call.name().str(), describe(value)});
  value = coerce(context, type, value, call[1].range);
  return value && call.name().text == "SUB" ? converted(type, unaryResult(Op::Negate, value, call.range()))
                                            : value;
}

Expr lowerUpdate(Context& context, const Call& call, UpdateOp op) {
  const Expr place = lowerPlace(context, call[0]);
  Expr value = updateValue(context, call, op, place);
  const bool flagged = call.count() == 3;
  Expr flag = flagged ? lowerPlace(context, call[2]) : nullptr;
  if (flag) flag = require(context, flag, flag->type.isArithmetic(), "a flag", call[2].range);
  if (!value || (flagged && !flag)) return nullptr;

  const bool adds = op == UpdateOp::Add;
  if (adds && flagged) value = context.snapshot("amount", value);
  const bool needsResult = call.used || (flagged && !adds);
  const Type resultType = !needsResult ? Type() : adds ? place->type : Type(TypeKind::Bool);
  Expr result = context.emitWithResult(ir::update(op, place, value, call.range()), adds ? "old" : "changed",
                                       resultType);
  if (flagged)
    context.emit(ir::ifThen(adds ? truthOf(value) : result,
                            {ir::assign(flag, ir::constant(flag->type, 1), call.range())}, {}, call.range()));
  return result;
}

}  // namespace

std::vector<Builtin> arithmeticBuiltins() {
  constexpr TypeKind none = TypeKind::Void;
  std::vector<Builtin> all = {
      {none, "min", 2, 2, Effect::None, lowerExtreme},
      {none, "max", 2, 2, Effect::None, lowerExtreme},
      {none, "swap", 2, 2, Effect::Anywhere, lowerSwap},
      operation(none, "random", Op::Random, {TypeKind::ULong, TypeKind::ULong}, TypeKind::Double),
      operation(none, "hash", Op::Hash, {TypeKind::ULong}, TypeKind::ULong),
  };
  for (const char* name : {"abs", "labs", "llabs"}) all.push_back({none, name, 1, 1, Effect::None, lowerAbs});
  for (const char* name : {"isnan", "isinf", "isfinite"})
    all.push_back({none, name, 1, 1, Effect::None, lowerClassification});

  const std::pair<const char*, UpdateOp> updates[] = {
      {"MIN", UpdateOp::Min}, {"MAX", UpdateOp::Max}, {"ADD", UpdateOp::Add}, {"SUB", UpdateOp::Add},
      {"AND", UpdateOp::And}, {"OR", UpdateOp::Or},   {"XOR", UpdateOp::Xor}};
  for (const auto& update : updates)
    all.push_back({none, update.first, 2, 3, Effect::Anywhere,
                   [op = update.second](Context& context, const Call& call) {
                     return lowerUpdate(context, call, op);
                   }});

  for (const TypeKind type : {TypeKind::Double, TypeKind::Float}) {
    for (const char* name :
         {"sqrt",  "cbrt", "exp",   "exp2",  "expm1", "log",  "log2", "log10",  "log1p", "sin",   "cos",
          "tan",   "asin", "acos",  "atan",  "sinh",  "cosh", "tanh", "asinh",  "acosh", "atanh", "fabs",
          "floor", "ceil", "round", "trunc", "rint",  "erf",  "erfc", "tgamma", "lgamma"})
      all.push_back(mathFunction(name, 1, type));
    for (const char* name :
         {"pow", "atan2", "hypot", "fmod", "fmin", "fmax", "fdim", "copysign", "remainder", "nextafter"})
      all.push_back(mathFunction(name, 2, type));
    all.push_back(mathFunction("fma", 3, type));
  }
  return all;
}

}  // namespace fal::sema
