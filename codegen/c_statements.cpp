// CPrinter's statements.
#include <fmt/format.h>

#include "codegen/c_printer.h"
#include "compiler/ir/walk.h"

namespace fal::codegen {

using ir::Stmt;
using ir::StmtKind;

std::string regionName(const ir::Region& region) { return fmt::format("region{}", region.number); }

void CPrinter::block(const ir::Block& statements) {
  for (const Stmt& stmt : statements) statement(stmt);
}

void CPrinter::define(const ir::Var* var, const std::string& value) {
  if (var == nullptr)
    out.line(value + ";");
  else if (var->storage == ir::Storage::Local)
    out.line(fmt::format("{} {} = {};", types.nameOf(var->type), variable(var), value));
  else
    out.line(fmt::format("{} = {};", variable(var), value));
}

std::string CPrinter::parameters(const ir::Function& function) {
  std::string text;
  for (const ir::Var* parameter : function.parameters)
    text += fmt::format(", {}{} {}", declaredType(parameter->type), parameter->type.isObject() ? "&" : "",
                        vocabulary.nameOf(parameter));
  return text;
}

void CPrinter::stateStruct(const ir::Region& region) {
  out.open("typedef struct");
  for (const ir::StateVar& shared : region.state)
    out.line(types.nameOf(shared.var->type) + " " + vocabulary.nameOf(shared.var) + ";");
  if (region.state.empty()) out.line("int nothing;");
  out.close(" " + regionName(region) + "_state;");
  out.line();
}

void CPrinter::statement(const Stmt& stmt) {
  switch (stmt.kind) {
    case StmtKind::Declare: declaration(stmt); break;
    case StmtKind::Assign: {
      const std::string place = expression(stmt.place);
      out.line(place + " = " + expression(stmt.value) + ";");
      break;
    }
    case StmtKind::If: branch(stmt); break;
    case StmtKind::Loop: plainLoop(stmt); break;
    case StmtKind::ForEach: forEach(stmt); break;
    case StmtKind::Break: out.line("break;"); break;
    case StmtKind::Continue:
      out.line(continueLabels_.back().empty() ? "continue;" : "goto " + continueLabels_.back() + ";");
      break;
    case StmtKind::Scope:
      out.line(vocabulary.quote(stmt.range));
      out.open("");
      block(stmt.body);
      out.close();
      if (ir::anyStmt(stmt.body, [&](const Stmt& inner) {
            return inner.kind == StmtKind::Exit && inner.var == stmt.var;
          }))
        out.line(vocabulary.nameOf(stmt.var) + ":;");
      break;
    case StmtKind::Exit: out.line("goto " + vocabulary.nameOf(stmt.var) + ";"); break;
    case StmtKind::Return: out.line(stmt.value ? "return " + expression(stmt.value) + ";" : "return;"); break;
    case StmtKind::Action:
      if (stmt.action == ir::Action::Union) {
        define(stmt.var,
               fmt::format("fal_union({}, {}, {})", alone(), storage(stmt.object), list(stmt.arguments)));
        break;
      }
      [[fallthrough]];
    case StmtKind::Update:
    case StmtKind::Call:
    case StmtKind::Launch: special(stmt); break;
  }
}

void CPrinter::branch(const Stmt& stmt) {
  out.open("if (" + expression(stmt.value) + ")");
  block(stmt.body);
  const Stmt* last = &stmt;
  while (last->other.size() == 1 && last->other.front().kind == StmtKind::If) {
    last = &last->other.front();
    out.reopen("else if (" + expression(last->value) + ")");
    block(last->body);
  }
  if (!last->other.empty()) {
    out.reopen("else");
    block(last->other);
  }
  out.close();
}

void CPrinter::loopBody(const ir::Block& body, const std::string& continueAt) {
  continueLabels_.push_back(continueAt);
  block(body);
  continueLabels_.pop_back();
}

void CPrinter::plainLoop(const Stmt& stmt) {
  out.open("while (" + loopCondition(stmt.value) + ")");
  if (!stmt.other.empty() && ir::jumpsOut(stmt.body, StmtKind::Continue)) {
    const std::string label = vocabulary.fresh("next");
    out.open("");
    loopBody(stmt.body, label);
    out.close();
    out.line(label + ":;");
  } else {
    loopBody(stmt.body, "");
  }
  loopBody(stmt.other, "");
  out.close();
}

void CPrinter::forEach(const Stmt& stmt) {
  const std::string end = vocabulary.fresh("end");
  if (stmt.domain == ir::Domain::Range) {
    const std::string from = expression(stmt.arguments[0]);
    const std::string counter = vocabulary.fresh("counter");
    out.open(fmt::format("for ({0} {1} = {2}, {3} = {4}; {1} < {3}; ++{1})", types.nameOf(stmt.var->type),
                         counter, from, end, expression(stmt.arguments[1])));
    define(stmt.var, counter);
  } else {
    const bool readsEdge = ir::mentions(stmt.body, stmt.edge);
    const bool readsWeight = ir::mentions(stmt.body, stmt.weight);
    std::string view = graph(stmt.object, ir::partsFor(stmt.direction, readsEdge, readsWeight));
    constexpr const char* sides[] = {"fal_out", "fal_in", "fal_both"};
    const std::string side = sides[static_cast<int>(stmt.direction)];
    const std::string point = vocabulary.fresh("of");
    const std::string arc = vocabulary.fresh("arc");
    const std::string head = fmt::format("for (long {} = {}, ", point, expression(stmt.value));
    if (stmt.direction == ir::Direction::Both) {
      // A side that was left before its end was left by a break.
      const std::string in = vocabulary.fresh("side");
      out.open(head + fmt::format("{0} = 0, {1} = 0, {2} = 0; {0} < fal_sides({3}) && {1} == {2}; ++{0})", in,
                                  arc, end, view));
      view += ", " + in;
      out.open(
          fmt::format("for ({0} = fal_both_begin({1}, {2}), {3} = fal_both_end({1}, {2}); {0} < {3}; ++{0})",
                      arc, view, point, end));
    } else if (stmt.share != ir::LaneShare::WholeList) {
      out.open(fmt::format("FAL_FOR_SHARE({}, {}, {}, {}, {})", arc, side, view, expression(stmt.value),
                           stmt.share == ir::LaneShare::Runs ? 1 : 0));
    } else {
      out.open(head + fmt::format("{0} = {1}_begin({2}, {3}), {4} = {1}_end({2}, {3}); {0} < {4}; ++{0})",
                                  arc, side, view, point, end));
    }
    define(stmt.var, fmt::format("{}_neighbour({}, {})", side, view, arc));
    if (readsEdge) define(stmt.edge, fmt::format("{}_edge({}, {})", side, view, arc));
    if (readsWeight)
      define(stmt.weight,
             fmt::format("{}_weight({}, {}, {})", side, types.nameOf(stmt.weight->type), view, arc));
  }
  loopBody(stmt.body, "");
  out.close();
  if (stmt.domain != ir::Domain::Range && stmt.direction == ir::Direction::Both) out.close();
}

}  // namespace fal::codegen
