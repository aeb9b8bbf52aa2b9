// Prints the statements and expressions of a kernel's functions as OpenCL C.
#pragma once

#include <string>
#include <vector>

#include "codegen/c_printer.h"

namespace fal::codegen {

std::string stageName(int number);

class BodyPrinter : public CPrinter {
 public:
  using CPrinter::CPrinter;

 protected:
  std::string storage(const ir::Var* var) override;
  /// A stage's sinks are the frontiers that it feeds, and then the collections whose items it gathers.
  size_t sinkOf(const ir::Var* bag) const;

  // What is being printed.
  const ir::Region* region = nullptr;
  size_t fedFrontiers = 0;
  std::vector<const ir::Var*> gathered;

 private:
  std::string variable(const ir::Var* var) override;
  std::string graph(const ir::Var* var, const Parts& parts) override;
  std::string shape(const ir::Var* var) override;
  std::string alone() override;
  std::string math(const std::string& function) override;
  std::string loopCondition(const ir::Expr& condition) override;
  std::string special(const ir::ExprNode& expr) override;
  void forEach(const ir::Stmt& stmt) override;
  void declaration(const ir::Stmt& stmt) override;
  void special(const ir::Stmt& stmt) override;

  void printPrefetch(const ir::Stmt& stmt);
  void printExchange(const ir::Stmt& stmt);
  bool isPrivate(const ir::Var* bag) const;
  void printRoom(const ir::Var* bag, const std::string& size);
  void printAppend(const ir::Stmt& stmt);
  void printMessage(const ir::Stmt& stmt);
};

}  // namespace fal::codegen
