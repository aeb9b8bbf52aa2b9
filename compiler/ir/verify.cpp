#include "compiler/ir/verify.h"

#include "compiler/ir/dump.h"
#include "compiler/ir/region.h"
#include "compiler/ir/walk.h"

namespace fal::ir {
namespace {

class Verifier {
 public:
  std::string fault;

  void function(const Function& function, const std::vector<Var*>& given = {}) {
    scope_ = VarSet(function.parameters.begin(), function.parameters.end());
    scope_.insert(given.begin(), given.end());
    block(function.body);
  }

  void region(const Region& region) {
    onDevice_ = true;
    function(region.step);
    for (const Stage& stage : region.stages) {
      scope_ = {stage.tiles ? stage.tiles->total : nullptr};
      block(stage.start);
      block(stage.finish);
      if (stage.functions.empty()) block({stage.loop});
      for (const Function& part : stage.functions) function(part);
    }
  }

 private:
  void require(bool holds, const char* problem, const Expr& where = nullptr) {
    if (!holds && fault.empty()) fault = where ? toString(where) + ": " + problem : problem;
  }

  void reference(const Var* var) {
    if (var == nullptr || var->storage != Storage::Local || scope_.count(var) != 0) return;
    // A region gets its objects from the host.
    if (!(onDevice_ && var->type.isObject()) && fault.empty()) fault = var->name + " is unbound";
  }

  void expression(const Expr& expr) {
    const std::vector<Expr>& operands = expr->operands;
    reference(expr->var);
    const Op op = expr->op;
    const bool shift = op == Op::ShiftLeft || op == Op::ShiftRight;
    if (operands.size() == 2 && !shift && (symbolOf(op) != nullptr || op == Op::Min || op == Op::Max)) {
      require(operands[0]->type == operands[1]->type, "the operands' types differ", expr);
      require(expr->type == (isComparison(op) ? TypeKind::Bool : operands[0]->type),
              "the result's type is wrong", expr);
    }
    if (op == Op::Variable) require(expr->type == expr->var->type, "the variable has another type", expr);
    if (op == Op::And || op == Op::Or || op == Op::Not || op == Op::Select)
      require(operands[0]->type.kind == TypeKind::Bool, "the condition is not a bool", expr);
    if (op == Op::Element) require(expr->var->type.isProperty(), "not a property", expr);
    if (onDevice_)
      require(!isHostOnly(op) && expr->type.kind != TypeKind::File, "only the host has this", expr);
  }

  void block(const Block& statements) {
    std::vector<const Var*> declared;
    for (const Stmt& stmt : statements) {
      statement(stmt);
      if (declaredBy(stmt) != nullptr && scope_.insert(stmt.var).second) declared.push_back(stmt.var);
    }
    for (const Var* var : declared) scope_.erase(var);
  }

  void statement(const Stmt& stmt) {
    for (const Expr& expr : exprsOf(stmt)) visit(expr, [&](const Expr& part) { expression(part); });
    reference(stmt.object);
    if (stmt.place) {
      const Op root = placeRoot(stmt.place)->op;
      require(root == Op::Variable || root == Op::Element || root == Op::Item, "not a place", stmt.place);
      require(stmt.place->type == stmt.value->type, "gets a value of another type", stmt.place);
    }
    if (stmt.kind == StmtKind::Declare && stmt.value) {
      const Type& type = stmt.var->type;
      require(stmt.value->type == (type.isProperty() ? *type.element : type), "has not the variable's type",
              stmt.value);
    }
    if (stmt.kind == StmtKind::If || stmt.kind == StmtKind::Loop)
      require(stmt.value->type.kind == TypeKind::Bool, "the condition is not a bool", stmt.value);
    if (stmt.kind == StmtKind::Break || stmt.kind == StmtKind::Continue)
      require(loops_ > 0, "a jump has no loop");
    if (stmt.kind == StmtKind::Exit) reference(stmt.var);
    require(!stmt.parallel || !inParallel_, "a parallel loop stands in another");

    const bool binds = stmt.kind == StmtKind::ForEach || stmt.kind == StmtKind::Scope;
    const std::vector<const Var*> bound =
        binds ? std::vector<const Var*>{stmt.var, stmt.edge, stmt.weight} : std::vector<const Var*>{};
    scope_.insert(bound.begin(), bound.end());
    loops_ += isLoop(stmt) ? 1 : 0;
    inParallel_ = inParallel_ || stmt.parallel;
    block(stmt.body);
    block(stmt.other);
    inParallel_ = inParallel_ && !stmt.parallel;
    loops_ -= isLoop(stmt) ? 1 : 0;
    for (const Var* var : bound) scope_.erase(var);
  }

  VarSet scope_;
  int loops_ = 0;
  bool inParallel_ = false;
  bool onDevice_ = false;
};

}  // namespace

std::string verify(const Module& module) {
  Verifier verifier;
  std::vector<Var*> given;
  for (const Parameter& parameter : module.parameters) given.push_back(parameter.var);
  for (const Function& function : module.functions)
    verifier.function(function, &function == &module.functions.front() ? given : std::vector<Var*>{});
  for (const auto& region : module.regions) verifier.region(*region);
  return verifier.fault;
}

}  // namespace fal::ir
