// Traversals of the IR, written once for all passes.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "compiler/ir/module.h"

namespace fal::ir {

using VarSet = std::set<const Var*>;
/// Gives the replacement for an expression, or null to keep it.
using Rewriter = std::function<Expr(const Expr&)>;

/// Visits an expression and all below it.
void visit(const Expr& expr, const std::function<void(const Expr&)>& visitor);
bool anyExpr(const Expr& expr, const std::function<bool(const Expr&)>& test);
/// Rewrites from the leaves up.
Expr rewrite(const Expr& expr, const Rewriter& rewriter);
/// Rewrites from the root down, and does not look inside a replacement.
Expr replace(const Expr& expr, const Rewriter& rewriter);
Expr substitute(const Expr& expr, const Expr& from, const Expr& to);
Expr withOperands(const Expr& expr, std::vector<Expr> operands);
bool mentions(const Expr& expr, const Var* var);

/// The statement's own expressions, not those of its blocks.
std::vector<Expr*> exprsOf(Stmt& stmt);
std::vector<Expr> exprsOf(const Stmt& stmt);
/// Those of them that are places that it writes.
std::vector<Expr> placesWrittenBy(const Stmt& stmt);
/// The object that an Action changes, and the second one of a Swap.
std::vector<Var*> objectsChangedBy(const Stmt& stmt);

/// Visits statements, each before those inside it.
void walk(Block& block, const std::function<void(Stmt&)>& visitor);
void walk(const Block& block, const std::function<void(const Stmt&)>& visitor);
void walk(const Stmt& stmt, const std::function<void(const Stmt&)>& visitor);
bool anyStmt(const Block& block, const std::function<bool(const Stmt&)>& test);
bool anyStmt(const Stmt& stmt, const std::function<bool(const Stmt&)>& test);
void visit(const Block& block, const std::function<void(const Expr&)>& visitor);
void rewrite(Block& block, const Rewriter& rewriter);
void replace(Block& block, const Rewriter& rewriter);
/// Replaces each statement, those inside it first, by what `expander` appends to its second argument.
void expand(Block& block, const std::function<void(Stmt&&, Block&)>& expander);
void append(Block& block, Block more);

/// Replaces each parallel loop of a module as `expand` does.
void expandParallelLoops(Module& module, const std::function<void(Stmt&&, Block&)>& expander);

/// The same for those that stand in a loop.
void expandRepeatedLoops(Module& module, const std::function<void(Stmt&&, Block&)>& expander);
bool holdsParallelLoop(const Stmt& stmt);

/// The variables that the statements declare, at any depth.
VarSet declaredIn(const Block& block);
/// The variables and objects that they write, declarations apart.
VarSet writtenIn(const Block& block);
VarSet writtenIn(const Stmt& stmt);
bool mentions(const Stmt& stmt, const Var* var);
bool mentions(const Block& block, const Var* var);
/// Whether a Break or Continue, as `kind` says, leads out of the block.
bool jumpsOut(const Block& block, StmtKind kind);
/// Whether any jump or Return leads out of the statement.
bool escapes(const Stmt& stmt);

/// A copy that declares variables of its own.
Block cloned(Module& module, Block block);

}  // namespace fal::ir
