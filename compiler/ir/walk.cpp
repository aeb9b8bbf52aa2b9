#include "compiler/ir/walk.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace fal::ir {

void visit(const Expr& expr, const std::function<void(const Expr&)>& visitor) {
  visitor(expr);
  for (const Expr& operand : expr->operands) visit(operand, visitor);
}

bool anyExpr(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  return test(expr) ||
         llvm::any_of(expr->operands, [&](const Expr& operand) { return anyExpr(operand, test); });
}

Expr withOperands(const Expr& expr, std::vector<Expr> operands) {
  if (operands == expr->operands) return expr;
  ExprNode node = *expr;
  node.operands = std::move(operands);
  return makeExpr(std::move(node));
}

Expr rewrite(const Expr& expr, const Rewriter& rewriter) {
  std::vector<Expr> operands = expr->operands;
  for (Expr& operand : operands) operand = rewrite(operand, rewriter);
  Expr rebuilt = withOperands(expr, std::move(operands));
  Expr replacement = rewriter(rebuilt);
  return replacement ? replacement : rebuilt;
}

Expr replace(const Expr& expr, const Rewriter& rewriter) {
  if (Expr replacement = rewriter(expr)) return replacement;
  std::vector<Expr> operands = expr->operands;
  for (Expr& operand : operands) operand = replace(operand, rewriter);
  return withOperands(expr, std::move(operands));
}

Expr substitute(const Expr& expr, const Expr& from, const Expr& to) {
  return replace(expr, [&](const Expr& part) { return same(part, from) ? to : nullptr; });
}

bool mentions(const Expr& expr, const Var* var) {
  return var != nullptr && anyExpr(expr, [&](const Expr& part) { return part->var == var; });
}

std::vector<Expr*> exprsOf(Stmt& stmt) {
  std::vector<Expr*> exprs;
  if (stmt.place) exprs.push_back(&stmt.place);
  if (stmt.value) exprs.push_back(&stmt.value);
  for (Expr& argument : stmt.arguments) exprs.push_back(&argument);
  return exprs;
}

std::vector<Expr> exprsOf(const Stmt& stmt) {
  std::vector<Expr> exprs;
  for (const Expr* expr : exprsOf(const_cast<Stmt&>(stmt))) exprs.push_back(*expr);
  return exprs;
}

std::vector<Expr> placesWrittenBy(const Stmt& stmt) {
  if (stmt.place) return {stmt.place};
  const std::vector<Expr>& arguments = stmt.arguments;
  if (isAction(stmt, Action::Scan) || isAction(stmt, Action::ReadLine))
    return {arguments.begin() + 1, arguments.end()};
  if (isAction(stmt, Action::Exchange)) return {arguments[0], arguments[1], arguments[4]};
  if (isAction(stmt, Action::Accumulate)) return {arguments[0]};
  return {};
}

std::vector<Var*> objectsChangedBy(const Stmt& stmt) {
  std::vector<Var*> objects;
  if (stmt.kind == StmtKind::Call)
    for (const Expr& argument : stmt.arguments)
      if (argument->type.isObject()) objects.push_back(argument->var);
  for (size_t i = 0; isAction(stmt, Action::Intrinsic) && i < stmt.arguments.size(); ++i)
    if ((stmt.integer >> i & 1) != 0) objects.push_back(stmt.arguments[i]->var);
  if (stmt.kind != StmtKind::Action || stmt.object == nullptr) return objects;
  const Action what = stmt.action;
  if (what == Action::Swap) return {stmt.object, stmt.arguments[0]->var};
  if (what == Action::Write || what == Action::Output || what == Action::Mark || what == Action::Activate)
    return {};
  return {stmt.object};
}

void walk(Block& block, const std::function<void(Stmt&)>& visitor) {
  for (Stmt& stmt : block) {
    visitor(stmt);
    walk(stmt.body, visitor);
    walk(stmt.other, visitor);
  }
}

void walk(const Stmt& stmt, const std::function<void(const Stmt&)>& visitor) {
  visitor(stmt);
  walk(stmt.body, visitor);
  walk(stmt.other, visitor);
}

void walk(const Block& block, const std::function<void(const Stmt&)>& visitor) {
  for (const Stmt& stmt : block) walk(stmt, visitor);
}

bool anyStmt(const Stmt& stmt, const std::function<bool(const Stmt&)>& test) {
  return test(stmt) || anyStmt(stmt.body, test) || anyStmt(stmt.other, test);
}

bool anyStmt(const Block& block, const std::function<bool(const Stmt&)>& test) {
  return llvm::any_of(block, [&](const Stmt& stmt) { return anyStmt(stmt, test); });
}

void visit(const Block& block, const std::function<void(const Expr&)>& visitor) {
  walk(block, [&](const Stmt& stmt) {
    for (const Expr& expr : exprsOf(stmt)) visit(expr, visitor);
  });
}

void rewrite(Block& block, const Rewriter& rewriter) {
  walk(block, [&](Stmt& stmt) {
    for (Expr* expr : exprsOf(stmt)) *expr = rewrite(*expr, rewriter);
  });
}

void replace(Block& block, const Rewriter& rewriter) {
  walk(block, [&](Stmt& stmt) {
    for (Expr* expr : exprsOf(stmt)) *expr = replace(*expr, rewriter);
  });
}

void expand(Block& block, const std::function<void(Stmt&&, Block&)>& expander) {
  Block expanded;
  for (Stmt& stmt : block) {
    expand(stmt.body, expander);
    expand(stmt.other, expander);
    expander(std::move(stmt), expanded);
  }
  block = std::move(expanded);
}

void append(Block& block, Block more) { std::move(more.begin(), more.end(), std::back_inserter(block)); }

void expandParallelLoops(Module& module, const std::function<void(Stmt&&, Block&)>& expander) {
  for (Function& function : module.functions)
    expand(function.body, [&](Stmt&& stmt, Block& out) {
      if (stmt.parallel)
        expander(std::move(stmt), out);
      else
        out.push_back(std::move(stmt));
    });
}

void expandRepeatedLoops(Module& module, const std::function<void(Stmt&&, Block&)>& expander) {
  std::set<const Var*> repeated;
  for (const Function& function : module.functions)
    walk(function.body, [&](const Stmt& outer) {
      if (isLoop(outer) && !outer.parallel)
        walk(outer, [&](const Stmt& inner) { repeated.insert(inner.var); });
    });
  expandParallelLoops(module, [&](Stmt&& loop, Block& out) {
    if (repeated.count(loop.var) != 0)
      expander(std::move(loop), out);
    else
      out.push_back(std::move(loop));
  });
}

bool holdsParallelLoop(const Stmt& stmt) {
  return anyStmt(stmt, [](const Stmt& inner) { return inner.parallel; });
}

VarSet declaredIn(const Block& block) {
  VarSet vars;
  walk(block, [&](const Stmt& stmt) {
    if (stmt.kind != StmtKind::Exit) vars.insert({stmt.var, stmt.edge, stmt.weight});
  });
  vars.erase(nullptr);
  return vars;
}

VarSet writtenIn(const Stmt& stmt) {
  VarSet vars;
  walk(stmt, [&](const Stmt& inner) {
    for (const Expr& place : placesWrittenBy(inner)) vars.insert(placeRoot(place)->var);
    for (const Var* object : objectsChangedBy(inner)) vars.insert(object);
  });
  return vars;
}

VarSet writtenIn(const Block& block) {
  VarSet vars;
  for (const Stmt& stmt : block) vars.merge(writtenIn(stmt));
  return vars;
}

bool mentions(const Stmt& stmt, const Var* var) {
  return var != nullptr && anyStmt(stmt, [&](const Stmt& inner) {
           const std::vector<Expr> exprs = exprsOf(inner);
           return inner.object == var ||
                  llvm::any_of(exprs, [&](const Expr& expr) { return mentions(expr, var); });
         });
}

bool mentions(const Block& block, const Var* var) {
  return llvm::any_of(block, [&](const Stmt& stmt) { return mentions(stmt, var); });
}

bool jumpsOut(const Block& block, StmtKind kind) {
  return llvm::any_of(block, [&](const Stmt& stmt) {
    return stmt.kind == kind || (!isLoop(stmt) && (jumpsOut(stmt.body, kind) || jumpsOut(stmt.other, kind)));
  });
}

bool escapes(const Stmt& stmt) {
  const Block alone = {stmt};
  VarSet scopes;
  walk(stmt, [&](const Stmt& inner) {
    if (inner.kind == StmtKind::Scope) scopes.insert(inner.var);
  });
  return jumpsOut(alone, StmtKind::Break) || jumpsOut(alone, StmtKind::Continue) ||
         anyStmt(stmt, [&](const Stmt& inner) {
           return inner.kind == StmtKind::Return ||
                  (inner.kind == StmtKind::Exit && scopes.count(inner.var) == 0);
         });
}

Block cloned(Module& module, Block block) {
  std::map<const Var*, Var*> fresh;
  walk(block, [&](Stmt& stmt) {
    for (Var** var : {&stmt.var, &stmt.edge, &stmt.weight})
      if (*var != nullptr && stmt.kind != StmtKind::Exit)
        *var = fresh[*var] = &module.vars.emplace_back(**var);
    for (Var** var : {&stmt.var, &stmt.object})
      if (const auto found = fresh.find(*var); found != fresh.end()) *var = found->second;
  });
  rewrite(block, [&](const Expr& expr) -> Expr {
    const auto found = fresh.find(expr->var);
    if (found == fresh.end()) return nullptr;
    ExprNode node = *expr;
    node.var = found->second;
    return makeExpr(std::move(node));
  });
  return block;
}

}  // namespace fal::ir
