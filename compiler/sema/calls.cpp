// Calls of the program's own functions: inlined, or of an instance if the function is recursive.
#include <algorithm>

#include "compiler/sema/builtins.h"
#include "compiler/sema/lowering.h"

namespace fal::sema {
namespace {

/// An argument of more nodes than this is computed once, not wherever a formula uses it.
constexpr int maxSubstitutedNodes = 16;

bool isSmall(const Expr& expr, int& budget) {
  return --budget >= 0 && std::all_of(expr->operands.begin(), expr->operands.end(),
                                      [&](const Expr& each) { return isSmall(each, budget); });
}

/// Objects, `argv`, and arrays as in C.
bool passesByReference(const ast::Declarator& parameter, const Expr& argument) {
  const Type& type = argument->type;
  return type.isObject() || type.kind == TypeKind::Array || !parameter.dimensions.empty() ||
         (type.kind == TypeKind::Void && !isOpen(argument));
}

/// Removes the Exits after which the Scope would end anyway.
void dropLastExits(Block& block, const Var* label) {
  if (block.empty()) return;
  ir::Stmt& last = block.back();
  if (last.kind == ir::StmtKind::If || last.kind == ir::StmtKind::Scope) {
    dropLastExits(last.body, label);
    dropLastExits(last.other, label);
  } else if (last.kind == ir::StmtKind::Exit && last.var == label) {
    block.pop_back();
  }
}

/// One call, from its arguments to its result. The callee's frame is the current one while it lives.
class Invocation {
 public:
  /// Without a `call`, the function is given made-up arguments.
  Invocation(Context& context, const ast::Function& function, const ast::Expr* call,
             std::vector<Expr> arguments)
      : context_(context),
        function_(function),
        call_(call),
        arguments_(std::move(arguments)),
        frame_(&function, context.frame, call != nullptr ? call->range : SourceRange()),
        current_(context.frame, &frame_) {
    arguments_.resize(function.parameters.size());
  }

  Expr run() {
    if (!bindArguments(context_, call_, arguments_)) return nullptr;
    context_.called.insert(&function_);
    frame_.resultType = resolve(context_, function_.head);
    if (!frame_.resultType) return nullptr;
    if (call_ != nullptr && context_.outline->recursive.count(&function_) != 0) return callInstance();
    const bool givesValue = frame_.resultType->kind != TypeKind::Void && !frame_.resultType->isObject();
    return givesValue && context_.outline->formulas.count(&function_) != 0 ? substitute() : inlineBody();
  }

 private:
  const ast::Declarator& parameter(size_t i) const { return function_.parameters[i]; }
  std::string name() const { return function_.head.name.str(); }
  void rebind(size_t i, const Expr& value) {
    if (!parameter(i).name.empty()) frame_.scopes[0].find(parameter(i).name.text)->second.value = value;
  }

  void copyArgument(size_t i) {
    const Expr& argument = arguments_[i];
    if (passesByReference(parameter(i), argument)) {
      if (argument->type.kind != TypeKind::Void) rebind(i, pinned(context_, argument));
    } else if (!(context_.setting.parallelLoop && isHostOnly(argument->type))) {
      Var* copy = context_.newParameter(parameter(i), argument->type);
      context_.emit(ir::declare(copy, argument));
      rebind(i, ir::use(copy));
    }
  }

  Expr substitute() {
    for (size_t i = 0; i < arguments_.size(); ++i) {
      int budget = maxSubstitutedNodes;
      if (!isSmall(arguments_[i], budget)) copyArgument(i);
    }
    const Expr result = lowerAs(context_, *frame_.resultType, *function_.body->children[0]->value);
    return result && frame_.resultType->graph != nullptr ? inGraph(result, frame_.resultType->graph) : result;
  }

  Expr inlineBody() {
    const SourceRange range = frame_.call;
    const Type& type = *frame_.resultType;
    if ((type.isObject() || isHostOnly(type)) &&
        !context_.requireHost("a function that gives '" + toString(type) + "'", range))
      return nullptr;
    if (type.isObject() && !type.isGeneric() && type.kind != TypeKind::Collection)
      return context_.fail(Diag::Unsupported, function_.head.range,
                           {"returning a property or a set; pass it as a parameter"});
    if (type.kind != TypeKind::Void) {
      frame_.result = context_.newVar(name(), withWeights(type), range);
      context_.emit(ir::declare(frame_.result));
    }
    ir::Stmt scope = ir::jump(ir::StmtKind::Scope, range);
    scope.text = name();
    scope.var = frame_.label = context_.newVar(name(), TypeKind::Void, range);
    scope.body = context_.collect([&] {
      for (size_t i = 0; i < arguments_.size(); ++i) copyArgument(i);
      lowerBody(context_);
    });
    dropLastExits(scope.body, scope.var);
    context_.emit(std::move(scope));
    return frame_.result != nullptr ? ir::use(frame_.result, range) : nothing();
  }

  bool differsBetweenCalls(const Var* var) const { return context_.recursionLocals.count(var) != 0; }

  /// Whether an instance takes this argument at run time. The others are built into it.
  bool isPassed(size_t i) const {
    return !passesByReference(parameter(i), arguments_[i]) || differsBetweenCalls(arguments_[i]->var);
  }

  /// Reports if no instance can take this argument.
  bool suitsInstance(size_t i) {
    const Expr& argument = arguments_[i];
    const TypeKind kind = argument->type.kind;
    if (!passesByReference(parameter(i), argument) || kind == TypeKind::Void) return true;
    const bool referable =
        argument->type.isObject() && kind != TypeKind::Graph && !differsBetweenCalls(argument->type.graph);
    if (argument->op == Op::Variable && (referable || !differsBetweenCalls(argument->var))) return true;
    context_.fail(Diag::Unsupported, frame_.call,
                  {"passing a recursive function a part of an array, or an array or a graph that is local to "
                   "a recursive function"});
    return false;
  }

  Expr callInstance() {
    if (context_.setting.parallelLoop) {
      context_.diagnostics.report(Diag::RecursionInParallelLoop, frame_.call, {name()})
          .note(Diag::InThisParallelLoop, *context_.setting.parallelLoop);
      return nullptr;
    }
    if (frame_.resultType->isObject())
      return context_.fail(Diag::Unsupported, function_.head.range,
                           {"returning '" + toString(*frame_.resultType) + "' from a recursive function"});
    ir::Stmt call = ir::jump(ir::StmtKind::Call, frame_.call);
    std::vector<const void*> key = {&function_};
    for (size_t i = 0; i < arguments_.size(); ++i) {
      if (!suitsInstance(i)) return nullptr;
      if (differsBetweenCalls(arguments_[i]->type.graph)) arguments_[i] = inGraph(arguments_[i], nullptr);
      if (isPassed(i)) call.arguments.push_back(arguments_[i]);
      key.insert(key.end(), {isPassed(i) ? nullptr : arguments_[i]->var, arguments_[i]->type.graph});
    }
    ir::Function*& instance = context_.instances[key];
    if (instance == nullptr) {
      instance = &context_.module.functions.emplace_back(
          ir::Function{name(), function_.head.name.range, *frame_.resultType, {}, {}});
      lowerInstance(*instance);
    }
    call.callee = instance;
    return context_.emitWithResult(std::move(call), name(), instance->result);
  }

  void lowerInstance(ir::Function& instance) {
    const SaveAndRestore<Setting> setting(context_.setting, {std::nullopt, false, true, nullptr});
    for (size_t i = 0; i < arguments_.size(); ++i) {
      if (!isPassed(i)) continue;
      Var* var = context_.newParameter(parameter(i), arguments_[i]->type);
      if (var->type.isObject()) var->storage = ir::Storage::Reference;
      instance.parameters.push_back(var);
      rebind(i, ir::use(var));
    }
    instance.body = context_.collect([&] { lowerBody(context_); });
    endWithReturn(instance);
  }

  Context& context_;
  const ast::Function& function_;
  const ast::Expr* call_;
  /// Null where the parameter's default is to serve.
  std::vector<Expr> arguments_;
  Frame frame_;
  SaveAndRestore<Frame*> current_;
};

Expr callFunction(Context& context, const ast::Function& function, const ast::Expr& call) {
  if (function.head.name.text == "main")
    return context.fail(Diag::BadMain, call.range, {"'main' cannot be called"});
  std::vector<Expr> arguments;
  for (size_t i = 1; i < call.operands.size(); ++i) arguments.push_back(lower(context, *call.operands[i]));
  return invoke(context, function, call, std::move(arguments));
}

}  // namespace

Expr invoke(Context& context, const ast::Function& function, const ast::Expr& call,
            std::vector<Expr> arguments) {
  size_t required = function.parameters.size();
  while (required > 0 && function.parameters[required - 1].initial != nullptr) --required;
  if (!checkArgumentCount(context, call, required, function.parameters.size(), &function)) return nullptr;
  if (anyInvalid(arguments)) return nullptr;
  return Invocation(context, function, &call, std::move(arguments)).run();
}

Expr lowerCall(Context& context, const ast::Expr& call, bool used) {
  const ast::Expr& callee = *call.operands[0];
  if (callee.kind == ast::ExprKind::Member) {
    const Expr object = lower(context, *callee.operands[0]);
    if (!object ||
        !require(context, object, object->type.kind != TypeKind::Void, "a value", callee.operands[0]->range))
      return nullptr;
    return callBuiltin(context, object, call, used);
  }
  if (callee.kind != ast::ExprKind::Name)
    return context.fail(Diag::Expected, callee.range, {"the name of a function"});
  const ast::Function* function = context.findFunction(callee.name);
  return function != nullptr ? callFunction(context, *function, call)
                             : callBuiltin(context, nullptr, call, used);
}

void lowerBody(Context& context) {
  for (const ast::Stmt* child : context.frame->function->body->children) lowerStatement(context, *child);
}

void endWithReturn(ir::Function& function) {
  const bool returns = !function.body.empty() && function.body.back().kind == ir::StmtKind::Return;
  if (returns || function.result.kind == TypeKind::Void) return;
  function.body.push_back(ir::jump(ir::StmtKind::Return, function.range));
  function.body.back().value = ir::zero(function.result);
}

void checkUncalled(Context& context, const ast::Function& function) {
  Invocation(context, function, nullptr, {}).run();
}

}  // namespace fal::sema
