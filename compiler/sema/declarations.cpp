// Variables and typedefs.
#include "compiler/sema/lowering.h"

namespace fal::sema {
namespace {

using ast::ExprKind;

Var* declareVar(Context& context, const ast::Declarator& declarator, const Type& type, Expr value = nullptr) {
  Var* var = context.newVar(declarator.name.str(), type, declarator.name.range);
  if (context.frame == &context.globals) var->storage = ir::Storage::Global;
  context.emit(ir::declare(var, std::move(value)));
  return var;
}

/// Stores the items of `{...}` into a place that is zero so far.
void fill(Context& context, const Expr& place, const ast::Expr& initial) {
  if (initial.kind != ExprKind::Braces) {
    context.emit(ir::assign(place, lowerAs(context, place->type, initial), initial.range));
    return;
  }
  const Type& type = place->type;
  const bool isStruct = type.kind == TypeKind::Struct;
  const bool isArray = type.kind == TypeKind::Array;
  const size_t room = isStruct ? type.record->fields.size() : isArray ? type.length : 1;
  for (size_t i = 0; i < initial.operands.size(); ++i) {
    const ast::Expr& item = *initial.operands[i];
    if (i == room) {
      context.fail(Diag::TooManyInitializers, item.range, {toString(type)});
      return;
    }
    const Expr part = isStruct  ? fieldOf(place, i, item.range)
                      : isArray ? arrayElement(place, ir::constant(TypeKind::Long, i), item.range)
                                : place;
    // C's `{0}` clears anything.
    const bool clears =
        item.kind == ExprKind::Literal && ir::isConstant(item.literal, 0) && !part->type.isScalar();
    if (!clears) fill(context, part, item);
  }
}

Expr declareValue(Context& context, const ast::Declarator& declarator, Type type) {
  const ast::Expr* initial = declarator.initial;
  const bool listed = initial != nullptr && initial->kind == ExprKind::Braces;
  if (type.kind == TypeKind::Array && type.length == 0) {
    if (!listed || initial->operands.empty()) return context.fail(Diag::BadArrayLength, declarator.range);
    type.length = static_cast<int64_t>(initial->operands.size());
  }
  const Expr value = initial != nullptr && !listed ? lowerAs(context, type, *initial) : nullptr;
  if (value && type.graph == nullptr) type.graph = value->type.graph;
  if (value && value->op == Op::Constant && declarator.isReadOnly()) return retyped(value, type);
  Expr variable = ir::use(declareVar(context, declarator, type, value), declarator.name.range);
  if (listed) fill(context, variable, *initial);
  return variable;
}

/// The initial value of an object. For a property, `{...}` is that of each element.
Expr initialObject(Context& context, const Type& type, const ast::Expr& initial) {
  const bool listed = initial.kind == ExprKind::Braces && type.isProperty();
  return listed ? lowerBraces(context, *type.element, initial) : lower(context, initial);
}

Expr declareObject(Context& context, const ast::Declarator& declarator, Type type) {
  if ((type.isProperty() || type.kind == TypeKind::Set) && type.graph == nullptr) {
    type.graph = soleGraph(context, false);
    if (type.graph == nullptr)
      return context.fail(Diag::AmbiguousGraph, declarator.range,
                          {type.kind == TypeKind::EdgeProperty ? "Edge" : "Point"});
  }
  const ast::Expr* initial = declarator.initial;
  if (initial != nullptr && initial->kind == ExprKind::Subgraph && type.kind == TypeKind::Graph)
    return lowerSubgraph(context, *initial, [&](const Type& source) {
      return declareVar(context, declarator, type.element ? type : source);
    });

  const Expr value = initial != nullptr ? initialObject(context, type, *initial) : nullptr;
  if (value && type.isProperty() && !value->type.isObject())
    return ir::use(
        declareVar(context, declarator, type, coerce(context, *type.element, value, initial->range)));
  if (value && type.isGeneric() && value->type.kind == type.kind && !type.element) type = value->type;
  Expr object = ir::use(declareVar(context, declarator, withWeights(type)), declarator.name.range);
  if (value) store(context, object, value, declarator.range, initial->range);
  if (!declarator.shape.empty()) reshape(context, object, declarator.shape, declarator.range);
  return object;
}

/// `g.getType() h;` gives `h` properties like those that `g` has so far.
void copyProperties(Context& context, Var* copy, const ast::Name& modelName) {
  Var* model = lowerName(context, modelName)->var;
  relate(context, copy, model);
  for (const Var* property : context.attached[model])
    attach(context, copy, {property->name, copy->range}, property->type);
}

Expr declareVariable(Context& context, const ast::Declarator& declarator) {
  const std::optional<Type> type = resolveVariable(context, declarator);
  if (!type) return nullptr;
  if (type->kind == TypeKind::Void)
    return context.fail(Diag::BadDeclaration, declarator.range, {"a variable cannot be 'void'"});
  if (!declarator.shape.empty() && !type->isDense())
    return context.fail(
        Diag::BadDeclaration, declarator.range,
        {"only a Matrix, a Vector or a Batch is declared with a shape; for a first value write '='"});
  if (declarator.type->isStatic && context.frame != &context.globals)
    return context.fail(Diag::Unsupported, declarator.range, {"static locals; use a global"});
  const bool needsHost = isHostOnly(*type) || (type->isObject() && type->kind != TypeKind::Collection);
  if (needsHost && !context.requireHost("a declaration of '" + toString(*type) + "'", declarator.range))
    return nullptr;
  if (!type->isObject()) return declareValue(context, declarator, *type);
  Expr object = declareObject(context, declarator, *type);
  if (object && !type->isDense() && declarator.type->form == ast::TypeForm::CopyOf)
    copyProperties(context, object->var, declarator.type->name);
  return object;
}

}  // namespace

Expr lowerBraces(Context& context, const Type& type, const ast::Expr& braces) {
  Var* listed = context.newVar("listed", type, braces.range);
  context.emit(ir::declare(listed));
  fill(context, ir::use(listed), braces);
  return ir::use(listed, braces.range);
}

void lowerDeclaration(Context& context, const ast::Declaration& declaration) {
  if (declaration.declarators.empty() && declaration.type->defines) resolveBase(context, *declaration.type);
  for (const ast::Declarator& declarator : declaration.declarators) {
    if (!declaration.isTypedef) {
      context.bindValue(declarator.name, declareVariable(context, declarator), declarator.isReadOnly());
      continue;
    }
    const std::optional<Type> type = resolve(context, declarator);
    if (const ast::Expr* given = declarator.firstGiven())
      context.fail(Diag::BadDeclaration, given->range, {"a typedef cannot have a value"});
    for (ir::StructType& record : context.module.structs)
      if (type && type->record == &record && record.name == "unnamed") record.name = declarator.name.str();
    context.bind(declarator.name, {nullptr, type, false, {}});
  }
}

}  // namespace fal::sema
