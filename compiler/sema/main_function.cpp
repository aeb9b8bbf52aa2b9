// `main`, classic or typed.
#include "compiler/sema/lowering.h"
#include "compiler/syntax/doc_comments.h"

namespace fal::sema {
namespace {

bool isClassic(const ast::Function& main) {
  if (main.parameters.size() != 2) return false;
  const ast::Declarator& list = main.parameters[1];
  return main.parameters[0].type->kind == TypeKind::Int && list.type->kind == TypeKind::Char &&
         list.pointers > 0 && list.pointers + list.dimensions.size() == 2;
}

void bindClassic(Context& context, const ast::Function& main) {
  const ast::Name& name = main.parameters[0].name;
  Var* count = context.newVar(name.empty() ? "argc" : name.str(), TypeKind::Int, name.range);
  context.emit(ir::declare(count, ir::makeExpr(Op::ArgumentCount, TypeKind::Int, {}, name.range)));
  context.bindValue(name, ir::use(count));
  context.bindValue(main.parameters[1].name, argumentList());
}

bool readsGlobals(const Expr& expr) {
  bool reads = expr->var != nullptr && expr->var->storage == ir::Storage::Global;
  for (const Expr& operand : expr->operands) reads |= readsGlobals(operand);
  return reads;
}

void addDefault(Context& context, ir::Parameter& parameter, const ast::Expr& initial) {
  const Type& type = parameter.var->type;
  if (type.isObject() || type.kind == TypeKind::File) {
    context.fail(Diag::BadMain, initial.range, {"a file that 'main' takes cannot have a default"});
    return;
  }
  const Block effects = context.collect([&] { parameter.fallback = lowerAs(context, type, initial); });
  if (parameter.fallback && (!effects.empty() || readsGlobals(parameter.fallback)))
    context.fail(Diag::BadMain, initial.range, {"a default may use only constants and earlier parameters"});
  parameter.fallbackText = context.sources.text(initial.range);
}

/// Gives the parameter's variable.
Expr addParameter(Context& context, const ast::Declarator& declarator, Var* lastGraph) {
  std::optional<Type> type = resolveVariable(context, declarator);
  if (!type) return nullptr;
  if (declarator.name.empty())
    return context.fail(Diag::BadMain, declarator.range, {"a parameter of 'main' needs a name"});
  const TypeKind kind = type->kind;
  if (!type->isArithmetic() && kind != TypeKind::Point && kind != TypeKind::String &&
      kind != TypeKind::File && kind != TypeKind::Graph && kind != TypeKind::Matrix &&
      kind != TypeKind::Vector)
    return context.fail(Diag::BadMain, declarator.range,
                        {"'main' cannot take '" + toString(*type) + "' from the command line"});
  if (kind == TypeKind::Point && type->graph == nullptr) type->graph = lastGraph;
  if (kind == TypeKind::Point && type->graph == nullptr)
    return context.fail(Diag::BadMain, declarator.range,
                        {"a Point that 'main' takes must come after its Graph"});

  ir::Parameter parameter;
  parameter.var = context.newVar(declarator.name.str(), withWeights(*type), declarator.name.range);
  parameter.graph = type->graph;
  parameter.ratings = kind == TypeKind::Graph && declarator.type->name.text == "Ratings";
  parameter.help = syntax::docAfter(context.sources, declarator.range);
  if (parameter.help.empty()) parameter.help = syntax::docBefore(context.sources, declarator.range);
  if (declarator.initial != nullptr) addDefault(context, parameter, *declarator.initial);
  context.module.parameters.push_back(parameter);
  return ir::use(parameter.var);
}

void bindTyped(Context& context, const ast::Function& main) {
  ir::Module& module = context.module;
  module.typedMain = true;
  module.help = syntax::docBefore(context.sources, main.head.range);
  if (module.help.empty()) module.help = syntax::docOfFile(context.sources, main.head.range.file);
  Var* lastGraph = nullptr;
  for (const ast::Declarator& declarator : main.parameters) {
    const Expr value = addParameter(context, declarator, lastGraph);
    if (value && value->type.kind == TypeKind::Graph) lastGraph = value->var;
    context.bindValue(declarator.name, value, declarator.isReadOnly());
  }
}

}  // namespace

void lowerMain(Context& context, const ast::Function& main) {
  Frame frame(&main, context.frame);
  const SaveAndRestore<Frame*> current(context.frame, &frame);
  context.called.insert(&main);
  frame.resultType = resolve(context, main.head);
  if (frame.resultType && *frame.resultType != TypeKind::Void && *frame.resultType != TypeKind::Int)
    context.fail(Diag::BadMain, main.head.range, {"'main' must return 'int' or 'void'"});
  if (isClassic(main)) {
    bindClassic(context, main);
  } else {
    bindTyped(context, main);
  }
  lowerBody(context);
}

}  // namespace fal::sema
