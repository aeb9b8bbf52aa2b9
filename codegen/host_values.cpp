// HostPrinter's variables, types and expressions.
#include <fmt/format.h>

#include <stdexcept>

#include "codegen/graph_parts.h"
#include "codegen/host_printer.h"
#include "compiler/ir/dump.h"

namespace fal::codegen {

using ir::Op;
using ir::Stmt;
using ir::Type;
using ir::TypeKind;

std::string HostPrinter::scalarType(const Type& type) {
  // From TypeKind::Void to TypeKind::Edge.
  constexpr const char* names[] = {"None",  "Bool",  "Char",   "UChar", "Int",   "UInt", "Long",
                                   "ULong", "Float", "Double", "Point", "Point", "Edge"};
  return std::string("ScalarType::") + names[type.isScalar() ? static_cast<int>(type.kind) : 0];
}

std::string HostPrinter::partList(const Parts& parts) {
  std::string text;
  for (const ir::GraphPart part : parts)
    text += (text.empty() ? "" : " | ") + std::string(spellingOf(part).constant);
  return text.empty() ? "0" : text;
}

std::string HostPrinter::variable(const ir::Var* var) { return vocabulary.nameOf(var); }

std::string HostPrinter::graph(const ir::Var* var, const Parts& parts) {
  return variable(var) + ".host(" + partList(parts) + ")";
}

std::string HostPrinter::shape(const ir::Var* var) { return storage(var) + "->shape"; }

std::string HostPrinter::storage(const ir::Var* var) { return variable(var) + ".host()"; }

std::string HostPrinter::head(const ir::Var* dense) { return variable(dense) + ".head()"; }

std::string HostPrinter::alone() { return "true"; }

std::string HostPrinter::math(const std::string& function) { return "std::" + function; }

std::string HostPrinter::declaredType(const Type& type) {
  switch (type.kind) {
    case TypeKind::Graph: return "Graph";
    case TypeKind::PointProperty: return "PointProperty<" + types.nameOf(*type.element) + ">";
    case TypeKind::EdgeProperty: return "EdgeProperty<" + types.nameOf(*type.element) + ">";
    case TypeKind::Collection: return "Collection<" + types.nameOf(*type.element) + ">";
    case TypeKind::Set: return "Set";
    case TypeKind::Matrix:
    case TypeKind::Vector:
    case TypeKind::Batch: return toString(type.kind);
    default: return types.nameOf(type);
  }
}

std::string HostPrinter::site(SourceRange range, const std::string& format) {
  return fmt::format("here[{}]", vocabulary.site(range, format));
}

std::string HostPrinter::special(const ir::ExprNode& expr) {
  const std::string operands = list(expr.operands);
  switch (expr.op) {
    case Op::PointId: return variable(expr.var) + ".idOf(" + operands + ")";
    case Op::PointById: return variable(expr.var) + ".pointById(" + operands + ")";
    case Op::LeastWeight: return variable(expr.var) + ".leastWeight()";
    case Op::GreatestWeight: return variable(expr.var) + ".greatestWeight()";
    case Op::ArgumentCount: return "context.wordCount()";
    case Op::Argument:
      return fmt::format("context.word(fal_index(here, {}, context.wordCount(), {}))", operands,
                         vocabulary.site(expr.range, "argv[%lld] is missing: argc is %lld"));
    case Op::ResumeAt: return "context.resumeAt()";
    case Op::SaveIsDue: return "context.checkpointDue()";
    case Op::PathOf: return "context.pathOf(" + operands + ")";
    case Op::ParseInteger: return "std::strtol(" + cString(expr.operands[0]) + ", nullptr, 10)";
    case Op::ParseReal: return "std::strtod(" + cString(expr.operands[0]) + ", nullptr)";
    case Op::StandardStream: return expr.integer == 0 ? "stdin" : expr.integer == 1 ? "stdout" : "stderr";
    default: throw std::logic_error("host code has an expression that only a kernel can evaluate");
  }
}

std::string HostPrinter::cString(const ir::Expr& text) {
  return expression(text, ir::postfixPrecedence) + ".c_str()";
}

std::string HostPrinter::initialiser(const ir::Var* var, const ir::Expr& value) {
  const Type& type = var->type;
  if (type.kind == TypeKind::Graph)
    return "context, " + scalarType(module_.weighted.count(var) != 0 ? *type.element : Type());
  if (type.isDense()) return "context, " + scalarType(*type.element);
  if (type.kind == TypeKind::Collection) return "";
  if (type.kind == TypeKind::Set) return variable(type.graph);
  return type.isProperty() ? variable(type.graph) + ", " + firstValue(*type.element, value)
                           : firstValue(type, value);
}

void HostPrinter::declaration(const Stmt& stmt) {
  const ir::Var* var = stmt.var;
  const Type& type = var->type;
  if (var->storage == ir::Storage::Global && type.isObject()) {
    const std::string first = type.isProperty() ? firstValue(*type.element, stmt.value) : "";
    return out.line(variable(var) + ".reset(" + first + ");");
  }
  const std::string first = initialiser(var, stmt.value);
  if (type.isObject()) {
    out.line(declaredType(type) + " " + variable(var) + (first.empty() ? "" : "(" + first + ")") + ";");
  } else {
    define(var, first);
  }
}

}  // namespace fal::codegen
