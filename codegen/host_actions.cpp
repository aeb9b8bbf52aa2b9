// HostPrinter's calls of the runtime.
#include <fmt/format.h>

#include <stdexcept>

#include "codegen/host_printer.h"

namespace fal::codegen {

using ir::Action;
using ir::Stmt;
using ir::TypeKind;

std::string HostPrinter::variadic(const std::vector<ir::Expr>& values, size_t first) {
  std::string text;
  for (size_t i = first; i < values.size(); ++i)
    text += ", " + (values[i]->type.kind == TypeKind::String ? cString(values[i]) : expression(values[i]));
  return text;
}

std::string HostPrinter::scanTargets(const Stmt& stmt) {
  std::string text;
  for (size_t i = 1; i < stmt.arguments.size(); ++i)
    text += fmt::format("{}{{{}, &{}}}", i > 1 ? ", " : "", scalarType(stmt.arguments[i]->type),
                        expression(stmt.arguments[i]));
  return "{" + text + "}";
}

std::string HostPrinter::callFor(const Stmt& stmt) {
  const std::vector<ir::Expr>& arguments = stmt.arguments;
  const std::string object = stmt.object != nullptr ? variable(stmt.object) : "";
  const auto method = [&](const char* name) {
    return fmt::format("{}.{}({})", object, name, list(arguments));
  };
  switch (stmt.action) {
    case Action::Fail: return "Context::stop(&" + site(stmt.range, stmt.text) + variadic(arguments, 0) + ")";
    case Action::Append: return method("add");
    case Action::Resize: return object + ".resize(" + itemCount(stmt) + ")";
    case Action::Sort:
      return fmt::format("std::sort({0}.begin(), {0}.end(), {1})", object,
                         types.less(*stmt.object->type.element));
    case Action::Copy: return method("copy");
    case Action::Swap: return method("swap");
    case Action::Read: return method("read");
    case Action::Write: return method("write");
    case Action::MakeUndirected: return method("makeUndirected");
    case Action::MakeSimple: return method("makeSimple");
    case Action::MergeEdges: return method("mergeEdges");
    case Action::AddEdge:
      return fmt::format("{}.addEdge<{}>({})", object, types.nameOf(arguments[2]->type), list(arguments));
    case Action::DelEdge: return method("delEdge");
    case Action::AddPoint: return method("addPoint");
    case Action::DelPoint: return method("delPoint");
    case Action::Subgraph:
      return fmt::format("{}.makeSubgraph({}, {})", object, variable(arguments[0]->var),
                         storage(arguments[1]->var));
    case Action::Print: {
      const std::string head = fmt::format("context.print({}, {}, {}", site(stmt.range),
                                           expression(arguments[0]), stringLiteral(stmt.text));
      return head + variadic(arguments, 1) + ")";
    }
    case Action::Scan:
      return fmt::format("context.scan({}, {}, {}, {})", site(stmt.range), expression(arguments[0]),
                         stringLiteral(stmt.text), scanTargets(stmt));
    case Action::ReadLine: return fmt::format("context.readLine({}, {})", site(stmt.range), list(arguments));
    case Action::Open: return "context.open(" + list(arguments) + ")";
    case Action::Close: return fmt::format("context.close({}, {})", site(stmt.range), list(arguments));
    case Action::Clock: return "context.clock()";
    case Action::Quit: return "Context::quit(" + list(arguments) + ")";
    case Action::Intrinsic:
      return fmt::format("dense::{}({}, {})", stmt.text, site(stmt.range), list(arguments));
    default: throw std::logic_error("host code has an action that only a kernel can do");
  }
}

void HostPrinter::special(const Stmt& stmt) {
  if (stmt.kind == ir::StmtKind::Launch)
    printLaunch(stmt);
  else if (stmt.kind == ir::StmtKind::Call)
    define(stmt.var, vocabulary.nameOf(stmt.callee, stmt.callee->name) + "(" + list(stmt.arguments) + ")");
  else if (stmt.action == Action::Sections)
    printSections(stmt);
  else if (stmt.action == Action::SavePoint)
    printSavePoint(stmt);
  else if (stmt.action == Action::Output)
    printOutput(stmt);
  else if (stmt.action == Action::ReadProperty)
    printTableRead(stmt);
  else
    define(stmt.var, callFor(stmt));
}

}  // namespace fal::codegen
