// What host C++ and OpenCL C spell alike: expressions, statements and loops.
#pragma once

#include "codegen/type_table.h"
#include "compiler/ir/region.h"

namespace fal::codegen {

class CPrinter {
 public:
  explicit CPrinter(Vocabulary& names) : vocabulary(names), types(names) {}
  virtual ~CPrinter() = default;
  CPrinter(const CPrinter&) = delete;
  CPrinter& operator=(const CPrinter&) = delete;

 protected:
  using Parts = std::set<ir::GraphPart>;

  virtual std::string variable(const ir::Var* var) = 0;
  /// A `const fal_graph*` with at least these parts.
  virtual std::string graph(const ir::Var* var, const Parts& parts) = 0;
  virtual std::string shape(const ir::Var* graph) = 0;
  /// A pointer to a property's values, a set's parents or a collection's head.
  virtual std::string storage(const ir::Var* var) = 0;
  /// Whether nothing else can write a scalar, a collection or a set just now.
  virtual std::string alone() = 0;
  virtual std::string math(const std::string& function) = 0;
  /// A pointer to the head of a dense object, good for its shape alone.
  virtual std::string head(const ir::Var* dense) { return storage(dense); }
  virtual std::string declaredType(const ir::Type& type) { return types.nameOf(type); }
  virtual std::string loopCondition(const ir::Expr& condition) { return expression(condition); }
  /// The expressions and statements that only one side has.
  virtual std::string special(const ir::ExprNode& expr) = 0;
  virtual void declaration(const ir::Stmt& stmt) = 0;
  virtual void special(const ir::Stmt& stmt) = 0;

  /// Brackets the text unless it binds at least as tightly as `precedence`.
  std::string expression(const ir::Expr& expr, int precedence = 0);
  std::string list(const std::vector<ir::Expr>& exprs, size_t first = 0);
  void block(const ir::Block& statements);
  /// `T name = value;`, or the value alone as a statement if there is no variable.
  void define(const ir::Var* var, const std::string& value);
  /// `value`, or without one what a variable of the type starts as.
  std::string firstValue(const ir::Type& type, const ir::Expr& value) {
    return value ? expression(value) : types.zero(type);
  }
  std::string parameters(const ir::Function& function);
  void stateStruct(const ir::Region& region);
  virtual void forEach(const ir::Stmt& stmt);
  /// A checked number of items for a collection.
  std::string itemCount(const ir::Stmt& resize);

  Vocabulary& vocabulary;
  TypeTable types;
  Writer out;

 private:
  struct Text {
    std::string text;
    int precedence;
  };

  Text spell(const ir::ExprNode& expr);
  Text arithmetic(const ir::ExprNode& expr);
  Text conversion(const ir::ExprNode& expr);
  std::string denseItem(const ir::ExprNode& expr);
  std::string batchMember(const ir::ExprNode& expr);
  std::string graphQuery(const ir::ExprNode& expr);
  std::string checked(const std::string& function, const std::string& arguments, SourceRange range,
                      const std::string& message);
  std::string index(const ir::Expr& value, const std::string& count, SourceRange range,
                    const std::string& of);

  void statement(const ir::Stmt& stmt);
  void branch(const ir::Stmt& stmt);
  void plainLoop(const ir::Stmt& stmt);
  void loopBody(const ir::Block& body, const std::string& continueAt);

  /// For each loop being printed, the label that Continue goes to, if `continue` will not do.
  std::vector<std::string> continueLabels_;
};

std::string regionName(const ir::Region& region);

}  // namespace fal::codegen
