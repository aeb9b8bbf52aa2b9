// Assignments to places and to whole objects.
#include "compiler/sema/lowering.h"

namespace fal::sema {
namespace {

using ast::ExprKind;

bool isPlace(const Expr& expr) {
  const Op root = ir::placeRoot(expr)->op;
  return root == Op::Variable || root == Op::Element || root == Op::Item;
}

void storeProperty(Context& context, const Expr& target, const Expr& value, SourceRange range,
                   SourceRange valueRange) {
  const Type& held = *target->type.element;
  const bool copies = value->type.kind == target->type.kind;
  if (copies && value->var == target->var) return;
  if (copies && target->type.kind == TypeKind::EdgeProperty &&
      !checkEdgeGraph(context, value->type.graph, target->type.graph, valueRange))
    return;
  Expr each = copies ? nullptr : coerce(context, held, value, valueRange);
  if (!copies && !each) return;
  if (each) each = context.snapshot("the value for " + target->var->name, each);
  forEachElement(context, target->var, range, [&](const Expr& at) {
    const Expr stored =
        copies ? coerce(context, held, ir::element(value->var, at, valueRange), valueRange) : each;
    context.emit(ir::assign(ir::element(target->var, at, range), stored, range));
  });
}

void storeObject(Context& context, const Expr& target, const Expr& value, SourceRange range,
                 SourceRange valueRange) {
  const TypeKind kind = target->type.kind;
  if (kind != TypeKind::Collection &&
      !context.requireHost("an assignment to a whole '" + describe(target) + "'", range))
    return;
  if (target->type.isProperty()) return storeProperty(context, target, value, range, valueRange);
  const bool weightsUnknown =
      context.standIn != nullptr && target->type.isGeneric() && value->type.kind == kind;
  if (weightsUnknown || !coerce(context, target->type, value, valueRange) || value->var == target->var)
    return;
  if (kind == TypeKind::Graph) relate(context, target->var, value->var);
  context.emit(ir::action(ir::Action::Copy, target->var, {value}, range));
}

/// Falcon's `while (a < (old = b))`, where nothing declares or reads `old`.
bool isImplicitLocal(const Context& context, const ast::Expr& expr, bool used) {
  const ast::Expr& target = *expr.operands[0];
  return used && expr.kind == ExprKind::Assign && target.kind == ExprKind::Name &&
         context.lookup(target.name) == nullptr;
}

/// Whether `target += value`, whose result is used, must be one Update, because other iterations may do the
/// same.
bool needsUpdate(const Context& context, const ast::Expr& expr, const Expr& target, const Expr& value) {
  const Type& type = target->type;
  if (!context.setting.parallelLoop || context.loopLocals.count(ir::placeRoot(target)->var) != 0)
    return false;
  if (expr.kind == ExprKind::Assign || (expr.op != Op::Add && expr.op != Op::Subtract)) return false;
  return type.isArithmetic() && type.kind != TypeKind::Bool &&
         (type.isFloating() ? value->type.isScalar() : isWhole(value->type));
}

Expr updateAndRead(Context& context, const ast::Expr& expr, const Expr& target, const Expr& value) {
  const Type& type = target->type;
  const Expr signedValue =
      expr.op == Op::Add ? value : unaryResult(Op::Negate, converted(type, value), expr.range);
  const Expr amount = context.snapshot("amount", converted(type, signedValue));
  const Expr old =
      context.emitWithResult(ir::update(ir::UpdateOp::Add, target, amount, expr.range), "old", type);
  return expr.kind == ExprKind::Postfix ? old
                                        : converted(type, binaryResult(Op::Add, old, amount, expr.range));
}

Expr assignPlace(Context& context, const ast::Expr& expr, const Expr& target, Expr value, bool used) {
  if (used && needsUpdate(context, expr, target, value)) return updateAndRead(context, expr, target, value);
  const bool givesOld = used && expr.kind == ExprKind::Postfix;
  Expr result = givesOld ? context.snapshot("old", target) : target;
  if (expr.kind != ExprKind::Assign) value = combine(context, expr.op, expr.name, target, value, expr.range);
  const SourceRange valueRange = expr.operands[1]->range;
  value = coerce(context, target->type, value, valueRange);
  if (!value) return nullptr;
  // Reading the place again might give another value.
  const bool isPrivate = target->op == Op::Variable &&
                         (!context.setting.parallelLoop || context.loopLocals.count(target->var) != 0);
  if (used && !givesOld && !isPrivate) result = value = context.snapshot("value", value);
  store(context, target, value, expr.range, valueRange);
  return used ? result : nothing();
}

/// `c.size = n`, and `c.size -= 1` and its like.
Expr assignSize(Context& context, const ast::Expr& expr, const Expr& size, bool used) {
  Expr value = lowerWhole(context, TypeKind::Long, *expr.operands[1]);
  if (!value || !writable(context, *expr.operands[0]->operands[0], ir::use(size->var))) return nullptr;
  if (expr.kind != ExprKind::Assign) value = binaryResult(expr.op, size, value, expr.range);
  Expr result = used && expr.kind == ExprKind::Postfix ? context.snapshot("old", size) : size;
  context.emit(ir::action(ir::Action::Resize, size->var, {value}, expr.range));
  return used ? result : nothing();
}

}  // namespace

Expr lowerAssignment(Context& context, const ast::Expr& expr, bool used) {
  const ast::Expr& left = *expr.operands[0];
  const ast::Expr& right = *expr.operands[1];
  if (isImplicitLocal(context, expr, used)) {
    context.diagnostics.report(Diag::ImplicitLocal, left.range, {left.name.str()});
    return lowerValue(context, right);
  }
  Expr target = lower(context, left);
  if (target && target->op == Op::Size && left.kind == ExprKind::Member)
    return assignSize(context, expr, target, used);
  target = writable(context, left, target);
  if (target && target->type.kind == TypeKind::Graph && expr.kind == ExprKind::Assign &&
      right.kind == ExprKind::Subgraph)
    return lowerSubgraph(context, right, [&](const Type& /*source*/) { return target->var; });

  const bool whole = !target || (target->type.isObject() && expr.kind == ExprKind::Assign);
  const Expr value = whole ? lower(context, right) : lowerOperand(context, right);
  if (!target || !value) return nullptr;
  if (!target->type.isObject()) return assignPlace(context, expr, target, value, used);
  if (!whole)
    return context.fail(Diag::BadOperands, expr.range, {expr.name.str(), describe(target), describe(value)});
  store(context, target, value, expr.range, right.range);
  return target;
}

Expr writable(Context& context, const ast::Expr& expr, const Expr& target) {
  if (!target) return nullptr;
  const ast::Expr* root = &expr;
  while (root->kind == ExprKind::Member || root->kind == ExprKind::Index) root = root->operands[0];
  const Symbol* symbol = root->kind == ExprKind::Name ? context.lookup(root->name) : nullptr;
  if (symbol != nullptr && symbol->readOnly &&
      ir::placeRoot(symbol->value)->var == ir::placeRoot(target)->var) {
    context.diagnostics.report(Diag::ReadOnly, expr.range, {root->name.str()})
        .note(Diag::DeclaredHere, symbol->range, {root->name.str()});
    return nullptr;
  }
  const bool named =
      expr.kind == ExprKind::Name || expr.kind == ExprKind::Member || expr.kind == ExprKind::Index;
  return named && isPlace(target) ? target : context.fail(Diag::NotAssignable, expr.range);
}

Expr lowerPlace(Context& context, const ast::Expr& expr) {
  return writable(context, expr, lowerOperand(context, expr));
}

Expr pinned(Context& context, const Expr& place) {
  if (!isPlace(place)) return context.snapshot("value", place);
  ir::ExprNode node = *place;
  const bool isPart = node.op == Op::Field || node.op == Op::Index;
  for (size_t i = 0; i < node.operands.size(); ++i)
    node.operands[i] =
        isPart && i == 0 ? pinned(context, node.operands[i]) : context.snapshot("index", node.operands[i]);
  return ir::makeExpr(std::move(node));
}

void store(Context& context, const Expr& target, const Expr& value, SourceRange range,
           SourceRange valueRange) {
  if (target->type.isObject()) return storeObject(context, target, value, range, valueRange);
  const Expr stored = coerce(context, target->type, value, valueRange);
  if (!stored) return;
  // A local point that names no graph has that of the first one that it is given.
  if (target->op == Op::Variable && target->var->storage == ir::Storage::Local &&
      target->var->type.graph == nullptr)
    target->var->type.graph = stored->type.graph;
  context.emit(ir::assign(target, stored, range));
}

void exchange(Context& context, const Expr& a, const Expr& b, SourceRange range) {
  const bool collections = a->type.kind == TypeKind::Collection;
  if (a->type.isObject() && !collections &&
      !context.requireHost("a swap of a whole '" + describe(a) + "'", range))
    return;
  if (collections || a->type.isDense()) {
    if (a->var != b->var) context.emit(ir::action(ir::Action::Swap, a->var, {b}, range));
    return;
  }
  if (a->type.kind == TypeKind::EdgeProperty && !checkEdgeGraph(context, b->type.graph, a->type.graph, range))
    return;
  if (a->type.isProperty()) {
    forEachElement(context, a->var, range, [&](const Expr& at) {
      exchange(context, ir::element(a->var, at, range), ir::element(b->var, at, range), range);
    });
    return;
  }
  Var* held = context.newVar("held", a->type, range);
  context.emit(ir::declare(held, a->type.isObject() ? nullptr : a));
  if (a->type.isObject()) store(context, ir::use(held, range), a, range, range);
  store(context, a, b, range, range);
  store(context, b, ir::use(held, range), range, range);
}

}  // namespace fal::sema
