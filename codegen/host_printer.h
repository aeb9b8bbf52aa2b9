// Prints a program's host code as C++.
#pragma once

#include "codegen/c_printer.h"

namespace fal::codegen {

class HostPrinter : public CPrinter {
 public:
  HostPrinter(const ir::Module& module, Vocabulary& names) : CPrinter(names), module_(module) {}

  /// A whole file with a `main`.
  std::string print();

 protected:
  // host_values.cpp: variables, types and the expressions that only the host has
  std::string variable(const ir::Var* var) override;
  std::string graph(const ir::Var* var, const Parts& parts) override;
  std::string shape(const ir::Var* var) override;
  std::string storage(const ir::Var* var) override;
  std::string head(const ir::Var* dense) override;
  std::string alone() override;
  std::string math(const std::string& function) override;
  std::string declaredType(const ir::Type& type) override;
  std::string special(const ir::ExprNode& expr) override;
  void declaration(const ir::Stmt& stmt) override;
  /// What a variable is constructed from.
  std::string initialiser(const ir::Var* var, const ir::Expr& value);
  std::string site(SourceRange range, const std::string& format = "");
  std::string cString(const ir::Expr& text);
  static std::string scalarType(const ir::Type& type);
  static std::string partList(const Parts& parts);

  // host_printer.cpp: the file, its functions and its command line
  /// All that belongs in a namespace of the module's own. `kernelsFile` holds the kernels' text.
  std::string printCode(const std::string& kernelsFile);
  bool usesDense() const;
  int64_t stackForValues() const;
  std::string siteTable() const;
  void printGlobals();
  void printFunction(const ir::Function& function);
  virtual std::string parametersOfMain() { return ""; }
  virtual void readParameter(const ir::Parameter& parameter, size_t number);

  // host_regions.cpp: launches
  class RegionPrinter;
  void printLaunch(const ir::Stmt& launch);
  void printSections(const ir::Stmt& stmt);

  // host_actions.cpp: calls of the runtime
  void special(const ir::Stmt& stmt) override;
  /// The call that does an action, but for those on tables.
  std::string callFor(const ir::Stmt& stmt);
  std::string variadic(const std::vector<ir::Expr>& values, size_t first);
  std::string scanTargets(const ir::Stmt& stmt);

  // host_checkpoints.cpp: save points
  void printSavePoint(const ir::Stmt& stmt);
  std::string savePointTable() const;

  // host_tables.cpp: `output` and `readProperties`
  void printOutput(const ir::Stmt& stmt);
  void printTableRead(const ir::Stmt& stmt);
  void printRows(const ir::Expr& first, const ir::Var* named);
  /// The columns of a property or a collection.
  void printColumns(const ir::Var* object);
  /// A column for each scalar in `first`, which is the value of the first row.
  void printColumns(const std::string& name, const ir::Type& type, const std::string& first,
                    const std::string& stride);

  const ir::Module& module() const { return module_; }

 private:
  std::string printMain();

  const ir::Module& module_;
  /// The properties that one `readProperties` has named so far.
  std::vector<const ir::Var*> propertiesToRead_;
};

}  // namespace fal::codegen
