// Pieces of IR that several passes build.
#pragma once

#include "compiler/analysis/values.h"
#include "compiler/ir/region.h"

namespace fal::ir {

inline Expr intConstant(int value) { return constant(TypeKind::Int, value); }
inline Expr longConstant(int64_t value) { return constant(TypeKind::Long, value); }
inline Expr sizeOf(Var* collection) { return query(Op::Size, TypeKind::Long, collection); }

inline Expr itemOf(Var* collection, const Expr& index, SourceRange range) {
  return query(Op::Item, *collection->type.element, collection, {index}, range);
}

inline Expr memberOf(const Expr& record, int64_t number) {
  return makeExpr(
      {Op::Field, record->type.record->fields[number].type, {record}, nullptr, number, 0, {}, record->range});
}

inline Stmt rangeLoop(Var* index, Expr count, Block body, bool parallel, SourceRange range) {
  Stmt stmt = forEach(Domain::Range, index, nullptr, std::move(body), parallel, range);
  stmt.arguments = {constant(index->type, 0), std::move(count)};
  return stmt;
}

inline Stmt stageAction(Action what, int stage, std::vector<Expr> arguments = {}) {
  Stmt stmt = action(what, nullptr, std::move(arguments));
  stmt.stage = stage;
  return stmt;
}

/// The two ways in which a step asks for one of its region's plans. The runtime's ExchangeRequest reads them.
inline Stmt exchangeBefore(int plan) { return stageAction(Action::RunStage, -2 * plan - 1); }
inline Stmt exchangeAfter(int plan) { return stageAction(Action::RunStage, -2 * plan - 2); }

inline Stmt returning(Expr value) {
  Stmt stmt = jump(StmtKind::Return);
  stmt.value = std::move(value);
  return stmt;
}

/// A Declare of a scalar, as the assignment of its first value.
inline Stmt firstAssignment(const Stmt& declaration) {
  return assign(use(declaration.var), declaration.value ? declaration.value : zero(declaration.var->type),
                declaration.range);
}

/// A statement that declares a local, as statements that assign it instead.
Block asAssignment(Module& module, Stmt declaring);

/// Adds a function, in which a jump to the next item is a return of `onContinue`.
void addFunction(Stage& stage, std::string name, const Type& result, std::vector<Var*> parameters, Block body,
                 const Expr& onContinue = nullptr);

/// Declares a local with `value` at the end of `block`, and gives its use.
inline Expr named(Module& module, Block& block, const std::string& name, const Expr& value) {
  Var* var = module.newVar(name, value->type, value->range);
  block.push_back(declare(var, value));
  return use(var, value->range);
}

/// Declares, at the end of `block`, an object that a pass keeps for its own use.
inline Var* auxiliary(Module& module, Block& block, const std::string& name, const Type& type,
                      Expr first = nullptr) {
  block.push_back(declare(module.newVar(name, type), std::move(first)));
  block.back().keepsValues = true;
  return block.back().var;
}

/// A loop over a range with its counter in a variable, declared in `out`, so that it can be resumed.
Stmt asPlainLoop(Module& module, Stmt&& counted, Block& out);

/// Replaces each Copy and Swap of collections by a loop over their items.
void spellOutCopies(Module& module, Block& block, bool parallel);

inline void appendIf(Block& block, const Expr& condition, Block then, SourceRange range = {}) {
  if (isConstant(condition, 1))
    append(block, std::move(then));
  else
    block.push_back(ifThen(condition, std::move(then), {}, range));
}

}  // namespace fal::ir
