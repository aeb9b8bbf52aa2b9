// Variables that outlive their block: what a recursive function uses from outside, and Falcon's properties.
#include "compiler/sema/lowering.h"

namespace fal::sema {
namespace {

class Lifetimes {
 public:
  void declare(const Var* var) {
    if (var != nullptr && alive_.insert(var).second) order_.push_back(var);
  }

  /// `declared` come to life with the block.
  void visit(const Block& block, const std::vector<Var*>& declared = {}) {
    const size_t outer = order_.size();
    for (const Var* var : declared) declare(var);
    for (const ir::Stmt& stmt : block) visit(stmt);
    for (; order_.size() > outer; order_.pop_back()) alive_.erase(order_.back());
  }

 private:
  static void makeGlobal(Var* var) {
    var->storage = ir::Storage::Global;
    if (var->type.isObject() && var->type.graph != nullptr) makeGlobal(var->type.graph);
  }

  void use(Var* var) {
    if (var == nullptr) return;
    if (alive_.count(var) == 0) makeGlobal(var);
    if (var->type.isObject()) use(var->type.graph);
  }

  void visit(const Expr& expr) {
    if (!expr) return;
    use(expr->var);
    for (const Expr& operand : expr->operands) visit(operand);
  }

  void visit(const ir::Stmt& stmt) {
    visit(stmt.place);
    visit(stmt.value);
    for (const Expr& argument : stmt.arguments) visit(argument);
    use(stmt.object);
    if (stmt.kind == ir::StmtKind::ForEach) return visit(stmt.body, {stmt.var, stmt.edge});
    visit(stmt.body);
    visit(stmt.other);
    declare(stmt.var);
    use(stmt.var);
  }

  std::set<const Var*> alive_;
  std::vector<const Var*> order_;
};

}  // namespace

void extendLifetimes(ir::Module& module) {
  for (const ir::Function& function : module.functions) {
    Lifetimes lifetimes;
    if (&function == &module.functions.front())
      for (const ir::Parameter& parameter : module.parameters) lifetimes.declare(parameter.var);
    lifetimes.visit(function.body, function.parameters);
  }
}

}  // namespace fal::sema
