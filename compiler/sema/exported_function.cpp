#include "compiler/sema/exported_function.h"

#include <algorithm>

#include "compiler/sema/lowering.h"
#include "compiler/syntax/doc_comments.h"

namespace fal::sema {
namespace {

bool isList(const Type& type) { return type.isProperty() || type.kind == TypeKind::Collection; }

bool cppHas(const Type& type) {
  if (isList(type)) return type.element->isScalar();
  return type.isScalar() || type.kind == TypeKind::String ||
         (type.isGeneric() && type.kind != TypeKind::Batch);
}

class Exporter {
 public:
  Exporter(Context& context, const ast::Function& function)
      : context_(context), function_(function), parameters_(context.module.parameters) {}

  void run() {
    const std::vector<Expr> arguments = takeParameters();
    if (anyInvalid(arguments)) return;
    const Expr result = call(arguments);
    if (!result) return;
    const bool givesValue = result->type.kind != TypeKind::Void;
    if (givesValue && !cppHas(result->type))
      refuse(function_.head, "C++ cannot be given '" + toString(result->type) + "'");
    context_.module.exported = {function_.head.name.str(), result->type};
    context_.module.help = syntax::docBefore(context_.sources, function_.head.range);
    // The result comes first, since computing it may yet fail.
    if (givesValue) give(-1, result);
    for (size_t i = 0; i < parameters_.size(); ++i)
      if (parameters_[i].givenBack) give(static_cast<int>(i), arguments[i]);
  }

 private:
  Expr refuse(const ast::Declarator& declarator, const std::string& why) {
    return context_.fail(Diag::BadMain, declarator.range,
                         {"'" + function_.head.name.str() + "' cannot be exported, since " + why +
                          "; make it 'static' if it is a helper"});
  }

  std::vector<Expr> takeParameters() {
    Frame frame(&function_, context_.frame);
    const SaveAndRestore<Frame*> current(context_.frame, &frame);
    const std::vector<ast::Declarator>& declared = function_.parameters;
    std::vector<Expr> arguments(declared.size());
    parameters_.resize(declared.size());
    // Graphs go first, since other types name them.
    for (const bool graphs : {true, false}) {
      for (size_t i = 0; i < declared.size(); ++i) {
        if (isGraph(declared[i]) != graphs) continue;
        arguments[i] = takeParameter(declared[i], parameters_[i]);
        context_.bindValue(declared[i].name, arguments[i]);
      }
    }
    return arguments;
  }

  bool isGraph(const ast::Declarator& declarator) const {
    if (declarator.type->form != ast::TypeForm::Named) return declarator.type->kind == TypeKind::Graph;
    const Symbol* alias = context_.lookup(declarator.type->name);
    return alias != nullptr ? alias->type && alias->type->kind == TypeKind::Graph
                            : declarator.type->name.text == "Ratings";
  }

  Expr takeParameter(const ast::Declarator& declarator, ir::Parameter& parameter) {
    std::optional<Type> type = resolveVariable(context_, declarator);
    if (!type) return nullptr;
    if (!cppHas(*type)) return refuse(declarator, "C++ cannot pass '" + toString(*type) + "'");
    if (type->isProperty() && !findGraph(type->graph))
      return refuse(declarator, "this property is of no graph that it takes");
    const Type& item = isList(*type) ? *type->element : *type;
    if (item.kind == TypeKind::Point || item.kind == TypeKind::Edge) {
      parameter.graph = item.graph != nullptr ? item.graph : type->graph;
      if (!findGraph(parameter.graph)) return refuse(declarator, "this is of no graph that it takes");
      if (!isList(*type)) type->graph = parameter.graph;
    }
    parameter.var = context_.newParameter(declarator, withWeights(*type));
    parameter.givenBack = type->isObject() && type->kind != TypeKind::Graph && !declarator.type->isConst;
    if (type->kind == TypeKind::Graph) graphs_.push_back(parameter.var);
    if (declarator.initial != nullptr && !type->isObject()) {
      Expr value;
      const Block effects = context_.collect([&] { value = lowerAs(context_, *type, *declarator.initial); });
      if (value && effects.empty() && value->op == Op::Constant) parameter.fallback = value;
    }
    return ir::use(parameter.var, declarator.range);
  }

  /// Gives whether `graph` is a parameter. If it is null, it becomes the function's only one.
  bool findGraph(Var*& graph) const {
    if (graph == nullptr && graphs_.size() == 1) graph = graphs_.front();
    return std::count(graphs_.begin(), graphs_.end(), graph) != 0;
  }

  /// A mistake in an argument is reported at its parameter.
  Expr call(const std::vector<Expr>& arguments) {
    std::vector<ast::Expr> operands(arguments.size() + 1);
    operands.front().name = function_.head.name;
    ast::Expr whole;
    whole.range = function_.head.name.range;
    for (size_t i = 0; i < operands.size(); ++i) {
      operands[i].range = i > 0 ? function_.parameters[i - 1].range : whole.range;
      whole.operands.push_back(&operands[i]);
    }
    return invoke(context_, function_, whole, arguments);
  }

  void give(int number, const Expr& thing) {
    emitIntrinsic(context_, ir::Export::give, {ir::constant(TypeKind::Int, number), thing}, 0,
                  function_.head.name.range);
  }

  Context& context_;
  const ast::Function& function_;
  std::vector<ir::Parameter>& parameters_;
  std::vector<Var*> graphs_;
};

}  // namespace

void lowerExported(Context& context, const ast::Function& function) { Exporter(context, function).run(); }

}  // namespace fal::sema
