// Names, operators and conversions.
#include "compiler/sema/builtins.h"
#include "compiler/sema/lowering.h"
#include "compiler/sema/suggestions.h"

namespace fal::sema {
namespace {

using ast::ExprKind;

Expr asOperand(Context& context, const Expr& value, SourceRange range) {
  if (!value) return nullptr;
  const bool isValue = isOpen(value) || (value->type.kind != TypeKind::Void && !value->type.isObject());
  return require(context, value, isValue, "a value", range);
}

Expr lowerUnary(Context& context, const ast::Expr& expr) {
  const ast::Expr& operand = *expr.operands[0];
  if (expr.op == Op::Not) return ir::negation(lowerCondition(context, operand));
  const Expr value = lowerOperand(context, operand);
  if (!value) return nullptr;
  const Expr result = unaryResult(expr.op, value, expr.range);
  return result ? result
                : require(context, value, false, expr.op == Op::Complement ? "an integer" : "a number",
                          operand.range);
}

Expr lowerLogical(Context& context, const ast::Expr& expr) {
  const Expr left = lowerCondition(context, *expr.operands[0]);
  Expr right;
  Block effects = context.collect([&] { right = lowerCondition(context, *expr.operands[1]); });
  if (effects.empty())
    return expr.op == Op::And ? ir::conjunction(left, right) : ir::disjunction(left, right);

  Var* holds = context.newVar("holds", TypeKind::Bool, expr.range);
  Expr result = ir::use(holds, expr.range);
  context.emit(ir::declare(holds, left));
  effects.push_back(ir::assign(result, right, expr.range));
  context.emit(
      ir::ifThen(expr.op == Op::And ? result : ir::negation(result), std::move(effects), {}, expr.range));
  return result;
}

/// One side of `?:`.
struct Arm {
  Expr value;
  Block effects;
};

Arm lowerArm(Context& context, const ast::Expr& expr, bool used) {
  Arm arm;
  arm.effects =
      context.collect([&] { arm.value = used ? lowerOperand(context, expr) : lower(context, expr, false); });
  return arm;
}

/// Takes an arm's value out of the block of its effects.
void carryOut(Context& context, Arm& arm) {
  if (arm.effects.empty() || arm.value->op == Op::Constant) return;
  arm.value = settled(arm.value);
  if (!arm.value) return;
  Var* chosen = context.newVar("chosen", arm.value->type, arm.value->range);
  context.emit(ir::declare(chosen));
  arm.effects.push_back(ir::assign(ir::use(chosen), arm.value, arm.value->range));
  arm.value = ir::use(chosen, arm.value->range);
}

Expr lowerConditional(Context& context, const ast::Expr& expr, bool used) {
  Expr condition = lowerCondition(context, *expr.operands[0]);
  Arm then = lowerArm(context, *expr.operands[1], used);
  Arm otherwise = lowerArm(context, *expr.operands[2], used);
  if (!then.value || !otherwise.value) return nullptr;
  const std::vector<std::string> description = {"?:", describe(then.value), describe(otherwise.value)};
  if (!then.effects.empty() || !otherwise.effects.empty()) {
    if (used) {
      condition = context.snapshot("condition", condition);
      carryOut(context, then);
      carryOut(context, otherwise);
    }
    context.emit(ir::ifThen(condition, std::move(then.effects), std::move(otherwise.effects), expr.range));
  }
  if (!used) return nothing();
  const Expr result = then.value && otherwise.value
                          ? selectResult(condition, then.value, otherwise.value, expr.range)
                          : nullptr;
  return result ? result : context.fail(Diag::BadOperands, expr.range, description);
}

Expr lowerCast(Context& context, const ast::Expr& expr) {
  const std::optional<Type> type = resolve(context, expr.type);
  if (!type) return nullptr;
  if (type->kind == TypeKind::Void) return lower(context, *expr.operands[0], false) ? nothing() : nullptr;
  const Expr value = lowerAs(context, *type, *expr.operands[0]);
  return value && type->graph != nullptr ? inGraph(value, type->graph) : value;
}

Expr lowerSizeof(Context& context, const ast::Expr& expr) {
  const ast::Expr& operand = *expr.operands[0];
  std::optional<Type> type;
  if (namesType(context, operand)) {
    type = resolveArgument(context, operand);
  } else {
    context.collect([&] {
      if (const Expr value = lowerValue(context, operand)) type = value->type;
    });
  }
  if (!type) return nullptr;
  if (type->isObject() || isHostOnly(*type))
    return context.fail(Diag::Unsupported, expr.range, {"the size of '" + toString(*type) + "'"});
  return ir::constant(TypeKind::ULong, sizeOf(*type), expr.range);
}

Expr lowerBinary(Context& context, const ast::Expr& expr) {
  if (expr.op == Op::And || expr.op == Op::Or) return lowerLogical(context, expr);
  const Expr left = lowerOperand(context, *expr.operands[0]);
  return combine(context, expr.op, expr.name, left, lowerOperand(context, *expr.operands[1]), expr.range);
}

}  // namespace

Expr lowerUnchecked(Context& context, const ast::Expr& expr, bool used) {
  const auto level = context.descend(expr.range);
  switch (expr.kind) {
    case ExprKind::Literal: return expr.literal;
    case ExprKind::Name: return lowerName(context, expr.name);
    case ExprKind::Type:
      return context.fail(Diag::NotAValue, expr.range, {"expected a value, but this is a type"});
    case ExprKind::Braces:
      return context.fail(
          Diag::NotAValue, expr.range,
          {"a list in braces can only start a variable, or be an item for a collection of structs"});
    case ExprKind::Member: return lowerMember(context, expr);
    case ExprKind::Index: return wholeElement(context, lowerIndex(context, expr), expr.range);
    case ExprKind::Call: return lowerCall(context, expr, used);
    case ExprKind::Cast: return lowerCast(context, expr);
    case ExprKind::Sizeof: return lowerSizeof(context, expr);
    case ExprKind::AddressOf:
      return context.fail(Diag::Unsupported, expr.range,
                          {"'&' outside the arguments of 'fscanf' and 'sscanf'"});
    case ExprKind::Dereference:
      return context.fail(Diag::Unsupported, expr.range, {"reading through a pointer"});
    case ExprKind::Unary: return lowerUnary(context, expr);
    case ExprKind::Binary: return lowerBinary(context, expr);
    case ExprKind::Conditional: return lowerConditional(context, expr, used);
    case ExprKind::Comma:
      lower(context, *expr.operands[0], false);
      return lower(context, *expr.operands[1], used);
    case ExprKind::Assign:
    case ExprKind::Compound:
    case ExprKind::Postfix:
    case ExprKind::Redux: return lowerAssignment(context, expr, used);
    case ExprKind::Subgraph: return lowerSubgraph(context, expr, nullptr);
  }
  return nullptr;
}

Expr lower(Context& context, const ast::Expr& expr, bool used) {
  Expr result = lowerUnchecked(context, expr, used);
  if (!result || !context.setting.parallelLoop) return result;
  const bool isText = result->op == Op::Constant && result->type.kind == TypeKind::String;
  const bool hasText = !result->operands.empty() && result->operands[0]->type.kind == TypeKind::String;
  if ((isHostOnly(result->type) && !isText) || hasText) {
    context.requireHost("a string or a file", expr.range);
    return nullptr;
  }
  return result;
}

Expr lowerOperand(Context& context, const ast::Expr& expr) {
  return asOperand(context, lower(context, expr), expr.range);
}

Expr lowerValue(Context& context, const ast::Expr& expr) {
  const Expr operand = lowerOperand(context, expr);
  if (!operand) return nullptr;
  const Expr value = settled(operand);
  return value ? value : require(context, operand, false, "a value of one type", expr.range);
}

Expr lowerAs(Context& context, const Type& type, const ast::Expr& expr) {
  const bool aggregate = type.kind == TypeKind::Struct || type.kind == TypeKind::Array;
  if (aggregate && expr.kind == ExprKind::Braces) return lowerBraces(context, type, expr);
  return coerce(context, type, lower(context, expr), expr.range);
}

Expr lowerWhole(Context& context, const Type& type, const ast::Expr& expr) {
  Expr value = lowerOperand(context, expr);
  if (value)
    value = require(context, value, isOpen(value) || isWhole(value->type),
                    type.isInteger() ? "an integer" : "'" + toString(type) + "'", expr.range);
  return coerce(context, type, value, expr.range);
}

Expr lowerCondition(Context& context, const ast::Expr& expr) {
  const Expr value = lowerValue(context, expr);
  const Expr truth = value ? truthOf(value) : nullptr;
  if (value && !truth) require(context, value, false, "a condition", expr.range);
  return truth ? truth : ir::boolean(true);
}

Expr lowerName(Context& context, const ast::Name& name) {
  const Symbol* symbol = context.lookup(name);
  const Expr builtin = builtinConstant(name.text);
  const syntax::Imports& imports = context.outline->imports;
  if (builtin && symbol != nullptr && imports.isStandard(name.range.file) &&
      !imports.isStandard(symbol->range.file))
    context.diagnostics.report(Diag::ReplacedConstant, symbol->range, {name.str()});
  const Expr value = symbol != nullptr ? symbol->value : builtin;
  if (value) {
    ir::ExprNode node = *value;
    node.range = name.range;
    // A point's graph may have come to light since its declaration.
    if (node.op == Op::Variable && node.type.graph == nullptr) node.type.graph = node.var->type.graph;
    return ir::makeExpr(std::move(node));
  }
  if (symbol != nullptr)
    return symbol->type
               ? context.fail(Diag::NotAValue, name.range, {"'" + name.str() + "' is a type, not a value"})
               : nullptr;
  if (context.findFunction(name) != nullptr)
    return context.fail(Diag::NotAValue, name.range,
                        {"'" + name.str() + "' is a function, and can only be called"});
  std::vector<std::string> known = context.visibleNames(false);
  known.insert(known.end(), {"INF", "NONE", "true", "false"});
  return context.fail(Diag::UndeclaredName, name.range, {name.str(), suggestion(name.text, known)});
}

Expr coerce(Context& context, const Type& type, const Expr& value, SourceRange range) {
  if (!value) return nullptr;
  const Expr result = converted(type, value);
  return result ? result : context.fail(Diag::TypeMismatch, range, {describe(value), toString(type)});
}

Expr combine(Context& context, Op op, const ast::Name& spelling, const Expr& left, const Expr& right,
             SourceRange range) {
  if (!left || !right) return nullptr;
  const Expr result = binaryResult(op, left, right, range);
  return result ? result
                : context.fail(Diag::BadOperands, range, {spelling.str(), describe(left), describe(right)});
}

Expr require(Context& context, const Expr& value, bool suits, const std::string& wanted, SourceRange range) {
  return suits ? value : context.fail(Diag::WrongKind, range, {wanted, describe(value)});
}

}  // namespace fal::sema
