#include "codegen/kernel_bodies.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "codegen/needs.h"
#include "compiler/ir/dump.h"

namespace fal::codegen {

using ir::Action;
using ir::Stmt;

namespace {

/// The name of a GPU's instruction for the update, or null.
const char* nativeOperation(ir::UpdateOp op, const ir::Type& type) {
  constexpr const char* names[] = {"min", "max", "add", nullptr, "or", "and", "xor", nullptr};
  const bool word =
      type.kind == ir::TypeKind::Int || type.kind == ir::TypeKind::UInt || type.kind == ir::TypeKind::Point;
  return word || (op == ir::UpdateOp::Add && type.kind >= ir::TypeKind::Int) ? names[static_cast<int>(op)]
                                                                             : nullptr;
}

}  // namespace

std::string stageName(int number) { return fmt::format("stage{}", number); }

std::string BodyPrinter::variable(const ir::Var* var) {
  if (var->storage == ir::Storage::Local) return vocabulary.nameOf(var);
  return (var->storage == ir::Storage::State ? "c->state->" : "c->") + vocabulary.nameOf(var);
}
std::string BodyPrinter::graph(const ir::Var* var, const Parts& /*parts*/) { return "&" + storage(var); }
std::string BodyPrinter::shape(const ir::Var* var) { return storage(var) + ".shape"; }
std::string BodyPrinter::storage(const ir::Var* var) { return "c->" + vocabulary.nameOf(var); }
std::string BodyPrinter::alone() { return "c->worker.alone"; }
std::string BodyPrinter::math(const std::string& function) { return function; }
std::string BodyPrinter::loopCondition(const ir::Expr& condition) {
  return "FAL_GOES_ON && " + expression(condition, ir::precedenceOf(ir::Op::And));
}

std::string BodyPrinter::special(const ir::ExprNode& expr) {
  if (expr.op == ir::Op::Marked)
    return fmt::format("fal_is_marked(&{}marks, {})", storage(expr.var), list(expr.operands));
  throw std::logic_error("a kernel has an expression that only the host can evaluate");
}

void BodyPrinter::forEach(const Stmt& stmt) {
  if (!ir::isMarking(stmt)) return CPrinter::forEach(stmt);
  out.line(fmt::format("FAL_MARK({0}marks, fal_{1}, &{0}, {2}, {3});", storage(stmt.object),
                       stmt.direction == ir::Direction::Out ? "out" : "in", expression(stmt.value),
                       expression(stmt.body[0].arguments[1])));
}

void BodyPrinter::declaration(const Stmt& stmt) {
  if (stmt.var->type.isObject())
    out.line(storage(stmt.var) + "->size = 0;");
  else
    define(stmt.var, firstValue(stmt.var->type, stmt.value));
}

void BodyPrinter::special(const Stmt& stmt) {
  const std::vector<ir::Expr>& arguments = stmt.arguments;
  if (stmt.kind != ir::StmtKind::Action)
    throw std::logic_error("a kernel has a statement that only the host can run");
  switch (stmt.action) {
    case Action::Fail:
    case Action::Print: printMessage(stmt); break;
    case Action::Append: printAppend(stmt); break;
    case Action::Resize:
      if (isPrivate(stmt.object)) printRoom(stmt.object, expression(arguments[0]));
      out.line(fmt::format("fal_bag_resize(here, {}, {}, {});", storage(stmt.object), itemCount(stmt),
                           region->bindingOf(stmt.object)));
      break;
    case Action::Sort:
      out.line(fmt::format("{}({});", types.sort(*stmt.object->type.element), storage(stmt.object)));
      break;
    case Action::Rescan:
      out.line(fmt::format("c->{}_candidates.head->stale = true;", stageName(stmt.stage)));
      break;
    case Action::Activate:
      out.line(fmt::format("{}_activate(c, {});", stageName(stmt.stage), list(arguments)));
      break;
    case Action::Prefetch: printPrefetch(stmt); break;
    case Action::Accumulate:
      out.line(fmt::format("{0} = fal_accumulate_{1}({2});", expression(arguments[0]),
                           types.nameOf(arguments[0]->type), list(arguments)));
      break;
    case Action::Exchange: printExchange(stmt); break;
    default: throw std::logic_error("a kernel has an action that only the host can do");
  }
}

void BodyPrinter::printPrefetch(const Stmt& stmt) {
  const ir::Expr& what = stmt.arguments[0];
  if (what->op != ir::Op::OutDegree && what->op != ir::Op::InDegree)
    return out.line("FAL_PREFETCH(&" + expression(what) + ");");
  const std::string lists =
      fmt::format("fal_{}, &{}", what->op == ir::Op::OutDegree ? "out" : "in", storage(what->var));
  const auto fetch = [&](const std::string& array) {
    out.line(fmt::format("FAL_PREFETCH_{}LIST({}, {}, {});", stmt.later ? "LATER_" : "", array, lists,
                         list(what->operands)));
  };
  fetch("FAL_ENDS_OF(" + lists + ")");
  if (stmt.arguments.size() > 1)
    fetch(fmt::format("FAL_WEIGHTS_OF({}, {})", lists, types.nameOf(stmt.arguments[1]->type)));
}

void BodyPrinter::printExchange(const Stmt& stmt) {
  const ir::Expr& place = stmt.arguments[0];
  const std::string operands =
      fmt::format("{}, {}, &{}", types.nameOf(place->type),
                  ir::placeRoot(place)->op == ir::Op::Element ? "c->worker.exclusive" : alone(),
                  list({stmt.arguments.begin(), stmt.arguments.end() - 1}));
  if (const char* operation = nativeOperation(stmt.update, place->type))
    out.line(
        fmt::format("FAL_UPDATE_BY({}, {}, {});", operation, expression(stmt.arguments.back()), operands));
  else
    out.line("FAL_UPDATE(" + operands + ");");
}

bool BodyPrinter::isPrivate(const ir::Var* bag) const {
  return region->bindings[region->bindingOf(bag)].kind == ir::Binding::Kind::PrivateBags;
}

void BodyPrinter::printRoom(const ir::Var* bag, const std::string& size) {
  out.line(fmt::format("FAL_MAKE_ROOM({}, {}, {}, {});", types.nameOf(*bag->type.element), storage(bag),
                       region->bindingOf(bag), size));
}

void BodyPrinter::printAppend(const Stmt& stmt) {
  const std::string type = types.nameOf(stmt.arguments[0]->type);
  const std::string item = vocabulary.fresh("item");
  const std::string rest =
      fmt::format("{}, {}, {}", storage(stmt.object), region->bindingOf(stmt.object), item);
  out.line(fmt::format("{} {} = {};", type, item, list(stmt.arguments)));
  if (isPrivate(stmt.object)) printRoom(stmt.object, storage(stmt.object) + "->size + 1L");
  if (stmt.gathered)
    out.line(fmt::format("FAL_APPEND_GATHERED({}, {}, {});", type, sinkOf(stmt.object), rest));
  else
    out.line(fmt::format("FAL_APPEND({}, {}, {});", type, isPrivate(stmt.object) ? "true" : alone(), rest));
}

/// The driver words it, from its site and its operands.
void BodyPrinter::printMessage(const Stmt& stmt) {
  int graphBinding = -1;
  std::vector<std::string> operands;
  for (const ir::Expr& argument : stmt.arguments) {
    const bool isId = argument->op == ir::Op::PointId;
    if (isId) graphBinding = region->bindingOf(argument->var);
    const ir::Expr operand = isId ? argument->operands[0] : unwidened(argument);
    const std::string value = expression(operand);
    operands.push_back(operand->type.isFloating()
                           ? fmt::format("fal_bits_{}({})", types.nameOf(operand->type), value)
                           : value);
  }
  const int site = vocabulary.site(stmt.range, stmt.text, graphBinding);
  out.open(stmt.action == Action::Fail
               ? fmt::format("if (fal_claim_failure(here, {}))", site)
               : fmt::format("if (fal_claim_print(here, {}, {}))", site, stmt.integer));
  for (size_t i = 0; i < operands.size(); ++i)
    out.line(fmt::format("here->operands[{}] = {};", i, operands[i]));
  out.close();
}

size_t BodyPrinter::sinkOf(const ir::Var* bag) const {
  return fedFrontiers + (std::find(gathered.begin(), gathered.end(), bag) - gathered.begin());
}

}  // namespace fal::codegen
