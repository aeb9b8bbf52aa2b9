// The state of checking a program and lowering it to IR: names in scope, calls being inlined, and the block
// that receives statements.
#pragma once

#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "compiler/ir/module.h"
#include "compiler/sema/operators.h"
#include "compiler/sema/outline.h"

namespace fal::sema {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Type;
using ir::TypeKind;
using ir::Var;
using llvm::SaveAndRestore;

/// What a name stands for: a value or a type; neither if its declaration was wrong.
struct Symbol {
  Expr value;
  std::optional<Type> type;
  bool readOnly = false;
  SourceRange range;
};

/// A struct's name is kept as `struct name`. A name may have an entry for each file.
using Names = std::multimap<std::string, Symbol, std::less<>>;

/// A loop or a switch that encloses the statement being lowered.
struct JumpTarget {
  /// Of a switch.
  Var* label = nullptr;
  bool parallel = false;
};

/// A call whose function is being lowered.
struct Frame {
  Frame(const ast::Function* callee, Frame* calledFrom, SourceRange where = {})
      : function(callee), caller(calledFrom), call(where) {}

  /// Null among the globals.
  const ast::Function* function;
  Frame* caller;
  SourceRange call;
  /// Of the Scope that `return` leaves; null in `main` and in a recursive function.
  Var* label = nullptr;
  /// What an inlined call gives, if anything.
  Var* result = nullptr;
  /// Nothing if it is wrong.
  std::optional<Type> resultType;
  std::vector<Names> scopes = {{}};
  std::vector<JumpTarget> targets;
};

/// Where the statements being lowered will run.
struct Setting {
  /// The enclosing parallel loop, if there is one.
  std::optional<SourceRange> parallelLoop;
  bool inForeach = false;
  bool inRecursion = false;
  /// The point or edge that `g.points` or `g.edges` means in a `ReduxSum=`.
  Var* reduced = nullptr;
};

/// Gives the functions of a file of stdlib/dense/ with `Real` as this type; null if it reported that it
/// cannot.
using LibraryLoader =
    std::function<const Outline*(const std::string& file, const Type& real, SourceRange use)>;

/// Thrown when a limit on the program's size has been reported.
struct LimitReached {};

class Context {
 public:
  Context(const Sources& allSources, const Outline& programOutline, ir::Module& target, Diagnostics& sink)
      : sources(allSources), outline(&programOutline), module(target), diagnostics(sink) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // Mistakes

  /// Reports, and gives the invalid expression, on which nothing else reports.
  Expr fail(Diag id, SourceRange range, std::vector<std::string> arguments = {});
  /// For a mistake that may lie with the caller: adds notes on the calls that led here.
  Expr failInCall(Diag id, SourceRange range, std::vector<std::string> arguments = {});
  /// Reports `what` if this is a parallel loop.
  bool requireHost(const std::string& what, SourceRange range);
  /// Counts a node against the limits, and a level of nesting for as long as the result lives.
  SaveAndRestore<int> descend(SourceRange range);

  // Names

  /// What a name means where it stands; null if nothing.
  const Symbol* lookup(const ast::Name& name) const;
  const ast::Function* findFunction(const ast::Name& name) const { return outline->find(name, diagnostics); }
  /// Into the innermost scope. A name that its file has put there already is reported.
  void bind(const ast::Name& name, Symbol symbol, const std::string& prefix = "");
  void bindValue(const ast::Name& name, Expr value, bool readOnly = false);
  std::vector<std::string> visibleNames(bool types) const;

  template <typename Action>
  void scoped(Action action) {
    frame->scopes.emplace_back();
    action();
    frame->scopes.pop_back();
  }

  // Statements

  void emit(ir::Stmt stmt) { out_->push_back(std::move(stmt)); }
  void emit(Block block);
  /// Emits an Action, an Update or a Call that declares its result, unless `type` is Void.
  Expr emitWithResult(ir::Stmt stmt, const std::string& name, const Type& type);
  /// What `action` emits.
  template <typename Action>
  Block collect(Action action) {
    Block block;
    const SaveAndRestore<Block*> redirect(out_, &block);
    action();
    return block;
  }

  Var* newVar(const std::string& name, const Type& type, SourceRange range);
  Var* newParameter(const ast::Declarator& declarator, const Type& type);
  /// Declares a variable that holds what `value` is now. A constant needs none.
  Expr snapshot(const std::string& name, const Expr& value);

  const Sources& sources;
  /// Of the program, or of the library whose function is being lowered.
  const Outline* outline;
  ir::Module& module;
  Diagnostics& diagnostics;

  LibraryLoader loadLibrary;
  /// While a library's function is lowered: the program's call, where its failures are reported.
  std::optional<SourceRange> libraryCall;

  Frame globals{nullptr, nullptr};
  Frame* frame = &globals;
  Setting setting;
  /// Set while functions that nobody calls are checked: the graph of all that has no other.
  Var* standIn = nullptr;

  /// The variables of recursive functions, and those of parallel loops.
  std::set<const Var*> recursionLocals;
  std::set<const Var*> loopLocals;
  std::set<const ast::Function*> called;
  /// By the function and the objects that are built into the instance.
  std::map<std::vector<const void*>, ir::Function*> instances;
  /// By definition, so that every inlined copy of one gives the same type.
  std::map<const ast::Type*, std::optional<Type>> structs;

  /// Falcon's properties, by their graph.
  std::map<const Var*, std::vector<Var*>> attached;
  /// The graph whose points a copy or a subgraph shares.
  std::map<const Var*, Var*> origins;
  std::set<const Var*> subgraphs;

 private:
  Block* out_ = nullptr;
  int depth_ = 0;
  size_t nodes_ = 0;
};

/// Whether a mistake has been reported in one of them.
inline bool anyInvalid(const std::vector<Expr>& exprs) {
  return std::find(exprs.begin(), exprs.end(), nullptr) != exprs.end();
}

}  // namespace fal::sema
