// Printing, scanning, files, `output`, and stopping the program.
#include <algorithm>

#include "compiler/sema/builtins.h"
#include "compiler/sema/formats.h"
#include "compiler/sema/lowering.h"

namespace fal::sema {
namespace {

using ir::Action;

/// What the status record of a device has room for.
constexpr size_t maxDeviceArguments = 8;
constexpr const char* integerLetters = "diuxXo";
constexpr const char* floatingLetters = "fFeEgGaA";

size_t argumentsOf(const FormatPiece& piece, bool scanning) {
  const auto stars = static_cast<size_t>(std::count(piece.options.begin(), piece.options.end(), '*'));
  return piece.conversion.empty() ? 0 : scanning ? 1 - stars : 1 + stars;
}

/// The pieces of the format that is argument `at`, if the arguments after it are as many as it takes.
std::vector<FormatPiece> lowerFormat(Context& context, const Call& call, size_t at, bool scanning) {
  const Expr format = lowerAs(context, TypeKind::String, call[at]);
  if (!format) return {};
  std::string problem = "a format must be a string constant";
  std::vector<FormatPiece> pieces;
  if (format->op == Op::Constant) pieces = splitFormat(format->text, scanning, problem);
  size_t wanted = 0;
  for (const FormatPiece& piece : pieces) wanted += argumentsOf(piece, scanning);
  const size_t given = call.count() - at - 1;
  if (!pieces.empty() && wanted == given) return pieces;
  if (!pieces.empty())
    problem = "wrong number of arguments for the format: expected " + std::to_string(wanted) + ", have " +
              std::to_string(given);
  context.fail(Diag::BadFormat, call[at].range, {problem});
  return {};
}

Expr mismatch(Context& context, const FormatPiece& piece, const Expr& value, SourceRange range) {
  const char* wanted = piece.isAmong(integerLetters)    ? "an integer"
                       : piece.isAmong(floatingLetters) ? "a floating value"
                       : piece.isAmong("c")             ? "a character"
                                                        : "a string or a point";
  return context.failInCall(Diag::FormatMismatch, range,
                            {"%" + piece.options + piece.conversion, wanted, describe(value)});
}

/// An integer is printed as the number that it is, whatever sign the format expects; `%x` and `%o` show its
/// bits.
Expr printedInteger(const Expr& value, std::string& conversion) {
  const Type type = promoted(value->type);
  if (conversion != "d" && conversion != "i" && conversion != "u") {
    conversion = "ll" + conversion;
    return ir::convert(TypeKind::ULong,
                       type.kind == TypeKind::Int ? ir::convert(TypeKind::UInt, value) : value);
  }
  conversion = type.kind == TypeKind::ULong ? "llu" : "lld";
  return ir::convert(type.kind == TypeKind::ULong ? TypeKind::ULong : TypeKind::Long, value);
}

Expr printedText(Context& context, const FormatPiece& piece, const ast::Expr& argument) {
  Expr value = lowerUnchecked(context, argument);
  if (value && isOpen(value)) value = coerce(context, TypeKind::Point, value, argument.range);
  if (!value) return nullptr;
  if (value->type.kind == TypeKind::Point) return idOf(context, value, argument.range);
  if (value->type.kind == TypeKind::File)
    value = ir::makeExpr(Op::PathOf, TypeKind::String, {value}, argument.range);
  if (value->type.kind != TypeKind::String) return mismatch(context, piece, value, argument.range);
  const bool suitsDevices = value->op == Op::Constant || value->op == Op::PointId;
  return suitsDevices ||
                 context.requireHost("a string that is not a constant or a point's id", argument.range)
             ? value
             : nullptr;
}

/// The argument of one conversion, in the type that the IR asks for. `conversion` is adjusted to suit.
Expr printedValue(Context& context, const FormatPiece& piece, const ast::Expr& argument,
                  std::string& conversion) {
  if (piece.isAmong("s")) return printedText(context, piece, argument);
  const bool floating = piece.isAmong(floatingLetters);
  Expr value = lowerOperand(context, argument);
  if (value && isOpen(value))
    value = coerce(context, floating ? TypeKind::Double : TypeKind::Int, value, argument.range);
  if (!value) return nullptr;
  // The weights of a made-up graph may be of either kind.
  const bool suits = context.standIn != nullptr ? value->type.isScalar()
                     : floating                 ? value->type.isFloating()
                                                : isWhole(value->type);
  if (!suits) return mismatch(context, piece, value, argument.range);
  if (piece.isAmong(integerLetters)) return printedInteger(value, conversion);
  return converted(floating ? TypeKind::Double : TypeKind::Int, value);
}

/// Adds the format that is argument `at`, and the later arguments, to a Print or a Fail.
bool addMessage(Context& context, const Call& call, size_t at, ir::Stmt& stmt) {
  const std::vector<FormatPiece> pieces = lowerFormat(context, call, at, false);
  for (const FormatPiece& piece : pieces) {
    if (piece.conversion.empty()) {
      stmt.text += piece.text;
      break;
    }
    for (size_t stars = argumentsOf(piece, false) - 1; stars > 0; --stars)
      stmt.arguments.push_back(lowerWhole(context, TypeKind::Int, call[++at]));
    std::string conversion = piece.conversion;
    const Expr value = printedValue(context, piece, call[++at], conversion);
    const bool isText = value && value->op == Op::Constant && value->type.kind == TypeKind::String;
    if (isText && (piece.options.empty() || context.setting.parallelLoop)) {
      stmt.arguments.resize(stmt.arguments.size() + 1 - argumentsOf(piece, false));
      stmt.text += piece.text + literalFormat(value->text);
    } else {
      stmt.arguments.push_back(value);
      stmt.text += piece.spelled(conversion);
    }
  }
  return !pieces.empty() && !anyInvalid(stmt.arguments);
}

Expr lowerPrint(Context& context, const Call& call) {
  const bool toFile = call.name().text == "fprintf";
  const Expr file = toFile ? lowerAs(context, TypeKind::File, call[0]) : builtinConstant("stdout");
  ir::Stmt print = ir::action(Action::Print, nullptr, {file}, call.range());
  if (!addMessage(context, call, toFile ? 1 : 0, print)) return nullptr;
  context.emit(std::move(print));
  return nothing();
}

Expr emitFailure(Context& context, const Call& call, size_t at) {
  ir::Stmt fail = ir::action(Action::Fail, nullptr, {}, context.libraryCall.value_or(call.range()));
  if (at == call.count()) {
    fail.text = "assertion failed: " + literalFormat(std::string(context.sources.text(call[0].range)));
  } else if (!addMessage(context, call, at, fail)) {
    return nullptr;
  }
  // The runtime ends the line.
  fail.text.erase(fail.text.find_last_not_of('\n') + 1);
  if (fail.arguments.size() > maxDeviceArguments)
    context.requireHost("a message with more than " + std::to_string(maxDeviceArguments) + " values",
                        call.range());
  context.emit(std::move(fail));
  return nothing();
}

Expr lowerError(Context& context, const Call& call) { return emitFailure(context, call, 0); }

Expr lowerAssert(Context& context, const Call& call) {
  const Expr holds = lowerCondition(context, call[0]);
  context.emit(ir::ifThen(ir::negation(holds), context.collect([&] { emitFailure(context, call, 1); }), {},
                          call.range()));
  return nothing();
}

/// The place that one conversion scans into: `&x`, or a string.
Expr scannedPlace(Context& context, const FormatPiece& piece, const ast::Expr& argument) {
  const bool addressed = argument.kind == ast::ExprKind::AddressOf;
  Expr place = lowerPlace(context, addressed ? *argument.operands[0] : argument);
  if (!place) return nullptr;
  const Type& type = place->type;
  if (!addressed && type.kind != TypeKind::String)
    return context.fail(Diag::Expected, argument.range, {"'&' before the variable to scan into"});
  const bool suits = piece.isAmong(integerLetters)    ? isWhole(type)
                     : piece.isAmong(floatingLetters) ? type.isFloating()
                     : piece.isAmong("c") ? type.kind == TypeKind::Char || type.kind == TypeKind::UChar
                                          : type.kind == TypeKind::String || type.kind == TypeKind::Point;
  return suits ? place : mismatch(context, piece, place, argument.range);
}

/// Points, edges and flags are scanned as text or a number. Gives that place, and adds to `after` what
/// converts it.
Expr scannedIndirectly(Context& context, const Expr& place, bool asId, const Expr& arrived, Block& after) {
  const SourceRange range = place->range;
  Var* scanned = context.newVar("scanned", asId ? TypeKind::String : TypeKind::Long, range);
  context.emit(ir::declare(scanned));
  Expr value = ir::use(scanned, range);
  value = asId ? ir::query(Op::PointById, place->type, graphOf(context, place, range, true), {value}, range)
               : ir::convert(place->type, value);
  after.push_back(ir::ifThen(arrived, {ir::assign(place, value, range)}, {}, range));
  return ir::use(scanned, range);
}

Expr lowerScan(Context& context, const Call& call) {
  const std::string_view name = call.name().text;
  size_t at = name == "scanf" ? 0 : 1;
  const Expr source = at == 0
                          ? builtinConstant("stdin")
                          : lowerAs(context, name == "sscanf" ? TypeKind::String : TypeKind::File, call[0]);
  ir::Stmt scan = ir::action(Action::Scan, nullptr, {source}, call.range());
  scan.var = context.newVar("count", TypeKind::Int, call.range());
  Expr count = ir::use(scan.var, call.range());
  Block after;
  const std::vector<FormatPiece> pieces = lowerFormat(context, call, at, true);
  for (const FormatPiece& piece : pieces) {
    scan.text += piece.conversion.empty() ? piece.text : piece.spelled(piece.conversion);
    if (argumentsOf(piece, true) == 0) continue;
    Expr place = scannedPlace(context, piece, call[++at]);
    if (place && isWhole(place->type) && (!place->type.isInteger() || place->type.kind == TypeKind::Bool)) {
      const Expr arrived =
          ir::binary(Op::GreaterEqual, count, ir::constant(TypeKind::Int, scan.arguments.size()));
      place = scannedIndirectly(context, place, piece.isAmong("s["), arrived, after);
    }
    scan.arguments.push_back(place);
  }
  context.emit(std::move(scan));
  context.emit(std::move(after));
  return count;
}

Expr lowerReadLine(Context& context, const Call& call) {
  const Expr file = lowerAs(context, TypeKind::File, call[0]);
  const Expr line = lowerPlace(context, call[1]);
  if (!line ||
      !require(context, line, line->type.kind == TypeKind::String, "a string to read into", call[1].range))
    return nullptr;
  return context.emitWithResult(ir::action(Action::ReadLine, nullptr, {file, line}, call.range()), "gotLine",
                                TypeKind::Bool);
}

Expr lowerAtoi(Context& context, const Call& call) {
  const Expr number = findBuiltin(TypeKind::Void, "atol")->lower(context, call);
  return number ? ir::convert(TypeKind::Int, number) : nullptr;
}

bool holdsPoints(const Type& type) {
  if (type.element) return holdsPoints(*type.element);
  if (type.kind != TypeKind::Struct) return type.kind == TypeKind::Point;
  return std::any_of(type.record->fields.begin(), type.record->fields.end(),
                     [](const auto& field) { return holdsPoints(field.type); });
}

bool isOutputForm(const std::vector<Expr>& things) {
  const Type& first = things[0]->type;
  const auto isValue = [](const Expr& thing) {
    return !thing->type.isObject() && thing->type.kind != TypeKind::Void;
  };
  if (things.size() == 1 && (first.kind == TypeKind::Graph || first.kind == TypeKind::Collection))
    return true;
  const bool selects = first.kind == TypeKind::Collection && first.element->kind == TypeKind::Point;
  const TypeKind property = first.kind == TypeKind::EdgeProperty ? first.kind : TypeKind::PointProperty;
  return std::all_of(things.begin(), things.end(), isValue) ||
         std::all_of(things.begin() + (selects ? 1 : 0), things.end(),
                     [&](const Expr& thing) { return thing->type.kind == property; });
}

Expr lowerOutput(Context& context, const Call& call) {
  std::vector<Expr> things;
  Var* graph = nullptr;
  bool namesPoints = false;
  for (size_t i = 0; i < call.count(); ++i) {
    const Expr thing = lower(context, call[i]);
    things.push_back(thing ? settled(thing) : nullptr);
    if (things.back() && isHostOnly(things.back()->type))
      things.back() =
          context.fail(Diag::Unsupported, call[i].range, {"strings or files in 'output'; use 'printf'"});
    if (!things.back()) continue;
    const Type& type = things.back()->type;
    namesPoints |= holdsPoints(type);
    if (graph == nullptr)
      graph = type.kind == TypeKind::Graph         ? thing->var
              : type.element && !type.isProperty() ? type.element->graph
                                                   : type.graph;
  }
  if (anyInvalid(things)) return nullptr;
  if (things.size() == 1 && things[0]->type.isDense() && things[0]->type.kind != TypeKind::Batch)
    return emitIntrinsic(context, "output", things, 0, call.range());
  if (!isOutputForm(things)) return context.fail(Diag::BadOutput, call.range());
  if (graph == nullptr && namesPoints) graph = soleGraph(context, true);
  if (graph == nullptr && namesPoints)
    return context.failInCall(Diag::AmbiguousGraph, call.range(), {"Point"});
  context.emit(ir::action(Action::Output, graph, std::move(things), call.range()));
  return nothing();
}

}  // namespace

std::vector<Builtin> inputOutputBuiltins() {
  constexpr TypeKind none = TypeKind::Void;
  constexpr TypeKind text = TypeKind::String;
  return {
      {none, "output", 1, anyNumber, Effect::Host, lowerOutput},
      {none, "printf", 1, anyNumber, Effect::Host, lowerPrint},
      {none, "fprintf", 2, anyNumber, Effect::Host, lowerPrint},
      {none, "scanf", 1, anyNumber, Effect::Host, lowerScan},
      {none, "fscanf", 2, anyNumber, Effect::Host, lowerScan},
      {none, "sscanf", 2, anyNumber, Effect::Host, lowerScan},
      {none, "readLine", 2, 2, Effect::Host, lowerReadLine},
      {none, "error", 1, anyNumber, Effect::Anywhere, lowerError},
      {none, "assert", 1, anyNumber, Effect::Anywhere, lowerAssert},
      {none, "atoi", 1, 1, Effect::Host, lowerAtoi},
      operation(none, "atol", Op::ParseInteger, {text}, TypeKind::Long, Effect::Host),
      operation(none, "atof", Op::ParseReal, {text}, TypeKind::Double, Effect::Host),
      command(none, "fopen", Action::Open, {text, text}, TypeKind::File),
      command(none, "fclose", Action::Close, {TypeKind::File}),
      command(none, "rtclock", Action::Clock, {}, TypeKind::Double),
      command(none, "exit", Action::Quit, {TypeKind::Int}),
  };
}

}  // namespace fal::sema
