// HostPrinter's `output` and `readProperties`.
#include <fmt/format.h>

#include <utility>

#include "codegen/host_printer.h"

namespace fal::codegen {

using ir::Op;
using ir::Stmt;
using ir::Type;
using ir::TypeKind;

void HostPrinter::printColumns(const std::string& name, const Type& type, const std::string& first,
                               const std::string& stride) {
  for (int64_t i = 0; i < type.length; ++i)
    printColumns(fmt::format("{}[{}]", name, i), *type.element, fmt::format("{}.at[{}]", first, i), stride);
  for (size_t i = 0; type.record != nullptr && i < type.record->fields.size(); ++i)
    printColumns((name.empty() ? "" : name + ".") + type.record->fields[i].name, type.record->fields[i].type,
                 first + "." + types.fieldName(*type.record, static_cast<int64_t>(i)), stride);
  if (type.isScalar())
    out.line(fmt::format("table.columns.push_back({{{}, {}, &{}, {}}});", stringLiteral(name),
                         scalarType(type), first, stride));
}

void HostPrinter::printColumns(const ir::Var* object) {
  const Type& held = *object->type.element;
  const bool collection = object->type.kind == TypeKind::Collection;
  const std::string values = collection ? variable(object) + ".begin()" : storage(object);
  printColumns(collection && held.record != nullptr ? "" : object->name, held, values + "[0]",
               "sizeof(" + types.nameOf(held) + ")");
}

void HostPrinter::printRows(const ir::Expr& first, const ir::Var* named) {
  const Type& type = first->type;
  if (type.kind == TypeKind::Collection) {
    out.line("table.rows = fal_bag_size(" + storage(first->var) + ");");
  } else if (type.isProperty()) {
    out.line(variable(type.graph) + (type.isPointProperty() ? ".listPoints(table);" : ".listEdges(table);"));
  } else {
    out.line("table.rows = 1;");
  }
  if (type.kind == TypeKind::Collection && type.element->kind == TypeKind::Point && named != nullptr) {
    out.line("table.ofPoints = true;");
    out.line("table.points = " + variable(first->var) + ".begin();");
  }
}

void HostPrinter::printOutput(const Stmt& stmt) {
  const ir::Expr& first = stmt.arguments.front();
  if (first->type.kind == TypeKind::Graph) {
    out.line("context.output(" + variable(first->var) + ");");
    return;
  }
  out.open("if (const Outputting outputting{context})");
  out.line("Table table;");
  printRows(first, stmt.object);
  for (const ir::Expr& argument : stmt.arguments) {
    const Type& type = argument->type;
    if (type.kind == TypeKind::Collection && type.element->kind == TypeKind::Point && stmt.object != nullptr)
      continue;
    if (type.isProperty() && type.graph != stmt.object)
      out.line(fmt::format("{}.requireSize({}, {}, {});", variable(stmt.object), site(argument->range),
                           variable(type.graph), type.kind == TypeKind::EdgeProperty));
    if (type.isObject()) {
      printColumns(argument->var);
      continue;
    }
    const std::string value = vocabulary.fresh("value");
    out.line(fmt::format("const {} {} = {};", types.nameOf(type), value, expression(argument)));
    printColumns(argument->op == Op::Variable ? argument->var->name : "value", type, value, "0");
  }
  out.line(fmt::format("context.output({}, table, {});", site(stmt.range),
                       stmt.object != nullptr ? "&" + variable(stmt.object) : "nullptr"));
  out.close();
}

void HostPrinter::printTableRead(const Stmt& stmt) {
  propertiesToRead_.push_back(stmt.object);
  if (stmt.integer > 0) return;
  out.open("");
  out.line("Table table;");
  for (const ir::Var* property : std::exchange(propertiesToRead_, {})) printColumns(property);
  out.line(
      fmt::format("{}.readColumns({}, table);", variable(stmt.object->type.graph), list(stmt.arguments)));
  out.close();
}

}  // namespace fal::codegen
