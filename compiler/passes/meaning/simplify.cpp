#include <llvm/ADT/STLExtras.h>

#include <utility>

#include "compiler/analysis/values.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

Expr foldedArithmetic(const Expr& expr) {
  const std::vector<Expr>& operands = expr->operands;
  if (expr->op == Op::Negate && expr->type.isFloating())
    return realConstant(expr->type, -operands[0]->real, expr->range);
  if (!operands[0]->type.isSigned()) return nullptr;
  const int64_t a = expr->op == Op::Negate ? 0 : operands[0]->integer;
  const int64_t b = operands.back()->integer;
  int64_t result = 0;
  bool overflow = false;
  switch (expr->op) {
    case Op::Add: overflow = __builtin_add_overflow(a, b, &result); break;
    case Op::Negate:
    case Op::Subtract: overflow = __builtin_sub_overflow(a, b, &result); break;
    case Op::Multiply: overflow = __builtin_mul_overflow(a, b, &result); break;
    case Op::Equal: return boolean(a == b);
    case Op::NotEqual: return boolean(a != b);
    default: return nullptr;
  }
  Expr folded = constant(expr->type, result, expr->range);
  return overflow || folded->integer != result ? nullptr : folded;
}

Expr folded(const Expr& expr) {
  const std::vector<Expr>& operands = expr->operands;
  const auto isLiteral = [](const Expr& operand) { return operand->op == Op::Constant; };
  switch (expr->op) {
    case Op::Not: return negation(operands[0]);
    case Op::And: return conjunction(operands[0], operands[1]);
    case Op::Or: return disjunction(operands[0], operands[1]);
    case Op::Select: return isLiteral(operands[0]) ? operands[operands[0]->integer != 0 ? 1 : 2] : nullptr;
    case Op::Convert: return isLiteral(operands[0]) ? convert(expr->type, operands[0]) : nullptr;
    default: break;
  }
  // `flag == true` compares as integers.
  if ((expr->op == Op::Equal || expr->op == Op::NotEqual) &&
      (isConstant(operands[1], 0) || isConstant(operands[1], 1))) {
    const Expr& flag = operands[0]->op == Op::Convert ? operands[0]->operands[0] : operands[0];
    if (flag->type.kind == TypeKind::Bool)
      return isConstant(operands[1], 1) == (expr->op == Op::Equal) ? flag : negation(flag);
  }
  const bool allLiteral = !operands.empty() && expr->var == nullptr && llvm::all_of(operands, isLiteral);
  return allLiteral ? foldedArithmetic(expr) : nullptr;
}

/// `T x; ... x = v;` becomes `... T x = v;`.
void sinkDeclarations(Block& block) {
  std::map<const Var*, size_t> untouched;
  std::vector<bool> sunk(block.size());
  for (size_t i = 0; i < block.size(); ++i) {
    Stmt& stmt = block[i];
    if (assignsVariable(stmt) && !mentions(stmt.value, stmt.place->var)) {
      if (const auto found = untouched.find(stmt.place->var); found != untouched.end()) {
        sunk[found->second] = true;
        untouched.erase(found);
        stmt = declare(stmt.place->var, stmt.value);
      }
    }
    walk(std::as_const(stmt), [&](const Stmt& inner) {
      for (const Expr& expr : exprsOf(inner))
        visit(expr, [&](const Expr& part) { untouched.erase(part->var); });
    });
    if (stmt.kind == StmtKind::Declare && !stmt.value && !stmt.var->type.isObject() &&
        stmt.var->storage == Storage::Local)
      untouched[stmt.var] = i;
    sinkDeclarations(stmt.body);
    sinkDeclarations(stmt.other);
  }
  Block kept;
  for (size_t i = 0; i < block.size(); ++i)
    if (!sunk[i]) kept.push_back(std::move(block[i]));
  block = std::move(kept);
}

class CopyPropagator {
 public:
  explicit CopyPropagator(const Block& body) : written_(writtenIn(body)) {}

  /// `unsteady` holds what other iterations of the parallel loop around the block write.
  void run(Block& block, const VarSet& unsteady) {
    std::map<const Var*, size_t> lastWrite;
    size_t lastCall = 0;
    for (size_t i = 0; i < block.size(); ++i) {
      for (const Var* var : writtenIn(block[i])) lastWrite[var] = i;
      if (anyStmt(block[i], [](const Stmt& stmt) { return stmt.kind == StmtKind::Call; })) lastCall = i;
    }
    for (size_t i = 0; i < block.size(); ++i) {
      Stmt& stmt = block[i];
      for (Expr* expr : exprsOf(stmt))
        *expr = rewrite(*expr, [&](const Expr& part) { return replacement(part); });
      const auto steady = [&](const Var* var) {
        return lastWrite[var] <= i && unsteady.count(var) == 0 &&
               (var->storage != Storage::Global || lastCall <= i);
      };
      if (isCopy(stmt) && usesOnly(stmt.value, steady)) copies_[stmt.var] = stmt.value;
      VarSet shared = stmt.parallel ? writtenIn(stmt.body) : unsteady;
      if (stmt.parallel)
        for (const Var* local : declaredIn(stmt.body)) shared.erase(local);
      run(stmt.body, shared);
      run(stmt.other, shared);
    }
  }

 private:
  bool isCopy(const Stmt& stmt) const {
    return stmt.kind == StmtKind::Declare && stmt.value && stmt.var->storage == Storage::Local &&
           !stmt.var->type.isObject() && written_.count(stmt.var) == 0 &&
           (stmt.value->op == Op::Constant || stmt.value->op == Op::Variable);
  }

  Expr replacement(const Expr& expr) const {
    const auto found = expr->op == Op::Variable ? copies_.find(expr->var) : copies_.end();
    if (found == copies_.end()) return folded(expr);
    ExprNode node = *found->second;
    node.range = expr->range;
    return makeExpr(std::move(node));
  }

  VarSet written_;
  std::map<const Var*, Expr> copies_;
};

VarSet readVars(const Module& module) {
  VarSet read;
  const auto note = [&](const Expr& expr) { read.insert(expr->var); };
  for (const Parameter& parameter : module.parameters)
    if (parameter.fallback) visit(parameter.fallback, note);
  for (const Function& function : module.functions)
    walk(function.body, [&](const Stmt& stmt) {
      const bool plainStore = assignsVariable(stmt);
      for (const Expr& expr : plainStore ? std::vector<Expr>{stmt.value} : exprsOf(stmt)) visit(expr, note);
    });
  return read;
}

/// Gives whether it removed anything.
bool removeUnused(Block& block, const VarSet& read) {
  bool removed = false;
  expand(block, [&](Stmt&& stmt, Block& out) {
    const auto unread = [&](const Var* var) { return !var->type.isObject() && read.count(var) == 0; };
    if (stmt.kind == StmtKind::Update && stmt.var != nullptr && unread(stmt.var)) stmt.var = nullptr;
    if (stmt.kind == StmtKind::If && stmt.value->op == Op::Constant) {
      append(out, std::move(stmt.value->integer != 0 ? stmt.body : stmt.other));
      removed = true;
    } else if ((stmt.kind == StmtKind::Declare && unread(stmt.var)) ||
               (assignsVariable(stmt) && unread(stmt.place->var)) ||
               ((stmt.kind == StmtKind::If || stmt.kind == StmtKind::ForEach) && stmt.body.empty() &&
                stmt.other.empty())) {
      removed = true;
    } else {
      out.push_back(std::move(stmt));
    }
  });
  return removed;
}

}  // namespace

void simplify(Module& module) {
  for (Function& function : module.functions) {
    sinkDeclarations(function.body);
    CopyPropagator(function.body).run(function.body, {});
  }
  for (bool removed = true; removed;) {
    const VarSet read = readVars(module);
    removed = false;
    for (Function& function : module.functions) removed = removeUnused(function.body, read) || removed;
  }
}

}  // namespace fal::ir
