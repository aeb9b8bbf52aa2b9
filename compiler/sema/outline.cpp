#include "compiler/sema/outline.h"

#include "compiler/sema/builtins.h"

namespace fal::sema {
namespace {

using ast::ExprKind;
using Functions = std::set<const ast::Function*>;
using CallGraph = std::map<const ast::Function*, Functions>;

bool stores(const ast::Expr& expr) { return expr.kind >= ExprKind::Assign && expr.kind <= ExprKind::Redux; }

const ast::Function* calleeOf(const ast::Expr& expr, const Outline& outline, Diagnostics& diagnostics) {
  if (expr.kind != ExprKind::Call || expr.operands[0]->kind != ExprKind::Name) return nullptr;
  return outline.find(expr.operands[0]->name, diagnostics);
}

void define(const ast::Function& function, Outline& outline, Diagnostics& diagnostics) {
  const ast::Name& name = function.head.name;
  for (auto [each, end] = outline.functions.equal_range(name.text); each != end; ++each) {
    const SourceRange earlier = each->second->head.name.range;
    if (earlier.file != name.range.file) continue;
    diagnostics.report(Diag::Redefinition, name.range, {name.str()})
        .note(Diag::DeclaredHere, earlier, {name.str()});
    return;
  }
  outline.functions.emplace(name.text, &function);
}

void record(const ast::Expr& expr, Outline& outline) {
  if (stores(expr) && expr.operands[0]->kind == ExprKind::Index)
    outline.storedArrays.insert(expr.operands[0]->operands[0]->name.text);
  if (expr.kind == ExprKind::Call && expr.operands.size() == 3 && additionKind(expr.operands[0]->name.text))
    outline.additions.emplace(expr.operands[1]->name.text, &expr);
}

bool reachesItself(const ast::Function* function, CallGraph& calls) {
  Functions seen;
  std::vector<const ast::Function*> pending = {function};
  while (!pending.empty()) {
    const Functions& callees = calls[pending.back()];
    pending.pop_back();
    for (const ast::Function* callee : callees)
      if (seen.insert(callee).second) pending.push_back(callee);
  }
  return seen.count(function) != 0;
}

bool isFormula(const ast::Function& function, const Outline& outline, Diagnostics& diagnostics) {
  const std::vector<const ast::Stmt*>& body = function.body->children;
  bool pure = body.size() == 1 && body[0]->kind == ast::StmtKind::Return && body[0]->value != nullptr;
  if (!pure) return false;
  ast::walk(body[0], [&](const ast::Expr& expr) {
    if (const ast::Function* callee = calleeOf(expr, outline, diagnostics)) {
      pure &= outline.formulas.count(callee) != 0;
    } else {
      pure &= expr.kind == ExprKind::Call ? isPureBuiltin(expr.operands[0]->name.text) : !stores(expr);
    }
  });
  return pure;
}

}  // namespace

const ast::Function* Outline::find(const ast::Name& name, Diagnostics& diagnostics) const {
  std::vector<const ast::Function*> candidates;
  std::vector<SourceRange> places;
  for (auto [each, end] = functions.equal_range(name.text); each != end; ++each) {
    const SourceRange place = each->second->head.name.range;
    // A program's own `max` or `hash` must not take the builtin's place in the standard library.
    if (imports.isStandard(name.range.file) && !imports.isStandard(place.file)) continue;
    candidates.push_back(each->second);
    places.push_back(place);
  }
  return candidates.empty() ? nullptr
                            : candidates[imports.choose(name.text, name.range, places, diagnostics)];
}

Outline outlineOf(const ast::Program& program, Diagnostics& diagnostics) {
  Outline outline;
  outline.imports = program.imports;
  for (const ast::Function& function : program.functions) define(function, outline, diagnostics);

  CallGraph calls;
  for (const ast::Function& function : program.functions) {
    const auto visit = [&](const ast::Expr& expr) {
      record(expr, outline);
      if (const ast::Function* callee = calleeOf(expr, outline, diagnostics)) calls[&function].insert(callee);
    };
    for (const ast::Declarator& parameter : function.parameters) ast::walk(parameter, visit);
    ast::walk(function.body, visit);
  }
  for (const ast::Function& function : program.functions)
    if (reachesItself(&function, calls)) outline.recursive.insert(&function);

  for (bool grew = true; grew;) {
    grew = false;
    for (const ast::Function& function : program.functions)
      if (isFormula(function, outline, diagnostics)) grew |= outline.formulas.insert(&function).second;
  }
  return outline;
}

}  // namespace fal::sema
