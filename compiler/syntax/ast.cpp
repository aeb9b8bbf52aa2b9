#include "compiler/syntax/ast.h"

#include <algorithm>

namespace fal::ast {

void walk(const Expr* expr, const ExprVisitor& visit) {
  if (expr == nullptr) return;
  visit(*expr);
  for (const Expr* operand : expr->operands) walk(operand, visit);
}

void walk(const Declarator& declarator, const ExprVisitor& visit) {
  for (const Expr* dimension : declarator.dimensions) walk(dimension, visit);
  for (const Expr* extent : declarator.shape) walk(extent, visit);
  walk(declarator.initial, visit);
}

void walk(const Stmt* stmt, const ExprVisitor& visit) {
  if (stmt == nullptr) return;
  if (stmt->declaration != nullptr)
    for (const Declarator& declarator : stmt->declaration->declarators) walk(declarator, visit);
  for (const Expr* expr : {stmt->value, stmt->step, stmt->filter}) walk(expr, visit);
  for (const Stmt* child : {stmt->body, stmt->other}) walk(child, visit);
  for (const Stmt* child : stmt->children) walk(child, visit);
}

SourceRange spanning(SourceRange a, SourceRange b) {
  if (a.file != b.file) return a;
  return {a.file, std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

}  // namespace fal::ast
