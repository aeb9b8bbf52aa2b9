// The syntax tree. A Program owns its nodes, which point at each other and into the sources.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/expr.h"
#include "compiler/syntax/imports.h"

namespace fal::ast {

struct Declaration;
struct Expr;

/// Empty where a name may be left out.
struct Name {
  std::string_view text;
  SourceRange range;

  bool empty() const { return text.empty(); }
  std::string str() const { return std::string(text); }
};

enum class TypeForm {
  Builtin,  ///< `kind`; a graph may have a `weight`, and a dense type has its element there
  Named,    ///< `name`
  Struct,   ///< `struct name`, with `fields` if `defines`
  CopyOf,   ///< `name.getType()`
};

struct Type {
  TypeForm form = TypeForm::Builtin;
  ir::TypeKind kind = ir::TypeKind::Void;
  Name name;
  const Type* weight = nullptr;
  std::vector<const Declaration*> fields;
  bool defines = false;
  bool isConst = false;
  bool isStatic = false;
  SourceRange range;
};

/// A variable, a parameter, a field or a function's result; without a name, a type.
struct Declarator {
  const Type* type = nullptr;
  Name name;
  /// The `g` of `Point(g)`.
  Name graph;
  size_t pointers = 0;
  /// Each a length or a type; null for `[]`.
  std::vector<const Expr*> dimensions;
  const Expr* initial = nullptr;
  SourceRange range;
  /// The `(rows, cols)` of a matrix, or its like.
  std::vector<const Expr*> shape = {};

  /// The variable of a `const char*` may be given another string.
  bool isReadOnly() const { return type->isConst && pointers == 0; }
  /// Where it is given a first value or a shape; null if nowhere.
  const Expr* firstGiven() const { return initial != nullptr || shape.empty() ? initial : shape[0]; }
};

struct Declaration {
  const Type* type = nullptr;
  bool isTypedef = false;
  std::vector<Declarator> declarators;
};

enum class ExprKind {
  Literal,      ///< `literal`
  Name,         ///< `name`
  Type,         ///< `type`, as an argument or a dimension
  Braces,       ///< {items...}
  Member,       ///< (object).`name`
  Index,        ///< (object)[(index)]
  Call,         ///< (callee)(arguments...)
  Cast,         ///< (`type`)(value)
  Sizeof,       ///< (type or value)
  AddressOf,    ///< &(place)
  Dereference,  ///< *(value)
  Unary,        ///< `op` (value); Add is a plus sign
  Binary,       ///< (left) `op` (right)
  Conditional,  ///< (condition, then, else)
  Comma,        ///< (first, second)
  Assign,       ///< (place) = (value)
  Compound,     ///< (place) `op`= (value); also `++x`
  Postfix,      ///< (place) `op`= (1), giving the old value
  Redux,        ///< (place) ReduxSum= (value), or ReduxMul=, by `op`
  Subgraph,     ///< `name` In (edges) (condition)
};

struct Expr {
  ExprKind kind = ExprKind::Literal;
  ir::Op op = ir::Op::Add;
  /// Also an operator's spelling and place.
  Name name;
  std::vector<const Expr*> operands;
  ir::Expr literal;
  Declarator type;
  SourceRange range;
  /// The height of the tree.
  int height = 1;
};

enum class StmtKind {
  Block,        ///< `children`
  Sections,     ///< `children`
  Declaration,  ///< `declaration`
  Expression,   ///< `value`, if any
  If,           ///< `value`, `body`, `other`
  Single,       ///< `value`, `body`, `other`
  For,          ///< for (`other` `value`; `step`) `body`; also `while`
  DoWhile,      ///< `body`, `value`
  ForIn,        ///< for (`name` (+`step`) In `value`) (`filter`) `body`
  Foreach,      ///< as ForIn
  Switch,       ///< `value`, `children`
  Case,         ///< `value`; none for `default`
  Break,
  Continue,
  Return,  ///< `value`, if any
};

struct Stmt {
  StmtKind kind = StmtKind::Block;
  Name name;
  const Declaration* declaration = nullptr;
  const Expr* value = nullptr;
  const Expr* step = nullptr;
  const Expr* filter = nullptr;
  const Stmt* body = nullptr;
  const Stmt* other = nullptr;
  std::vector<const Stmt*> children;
  /// Of a statement that holds others, its head alone.
  SourceRange range;
};

struct Function {
  /// The name and the result's type.
  Declarator head;
  std::vector<Declarator> parameters;
  const Stmt* body = nullptr;
};

/// A file with its imports. Prototypes are left out: a function may be used before its definition.
struct Program {
  std::vector<const Declaration*> globals;
  std::deque<Function> functions;
  syntax::Imports imports;

  std::deque<Type> types;
  std::deque<Declaration> declarations;
  std::deque<Expr> exprs;
  std::deque<Stmt> stmts;
  /// The text of tokens that the preprocessor made.
  std::deque<std::string> spellings;
};

/// Visits every expression under a node, which may be null, parents first.
using ExprVisitor = std::function<void(const Expr&)>;
void walk(const Expr* expr, const ExprVisitor& visit);
void walk(const Declarator& declarator, const ExprVisitor& visit);
void walk(const Stmt* stmt, const ExprVisitor& visit);

/// From the first of two ranges to the last; `a` if they are in different files.
SourceRange spanning(SourceRange a, SourceRange b);

}  // namespace fal::ast
