// CPrinter's expressions.
#include <fmt/format.h>

#include "codegen/c_printer.h"
#include "compiler/ir/dump.h"

namespace fal::codegen {

using ir::Op;
using ir::postfixPrecedence;
using ir::prefixPrecedence;
using ir::TypeKind;

namespace {

constexpr int selectPrecedence = 3;

const char* checkedName(Op op) {
  constexpr const char* names[] = {"add", "subtract", "multiply", "divide", "remainder"};
  return names[static_cast<int>(op) - static_cast<int>(Op::Add)];
}

}  // namespace

std::string CPrinter::expression(const ir::Expr& expr, int precedence) {
  const Text spelt = spell(*expr);
  return spelt.precedence < precedence ? "(" + spelt.text + ")" : spelt.text;
}

std::string CPrinter::list(const std::vector<ir::Expr>& exprs, size_t first) {
  std::string text;
  for (size_t i = first; i < exprs.size(); ++i) text += (i > first ? ", " : "") + expression(exprs[i]);
  return text;
}

std::string CPrinter::checked(const std::string& function, const std::string& arguments, SourceRange range,
                              const std::string& message) {
  return fmt::format("fal_{}(here, {}, {})", function, arguments, vocabulary.site(range, message));
}

std::string CPrinter::index(const ir::Expr& value, const std::string& count, SourceRange range,
                            const std::string& of) {
  return checked("index", expression(value) + ", " + count, range, "index %lld is out of range: " + of);
}

std::string CPrinter::itemCount(const ir::Stmt& resize) {
  if (ir::isConstant(resize.arguments[0], 0)) return "0";
  return checked("index", expression(resize.arguments[0]) + ", FAL_MOST_ITEMS + 1", resize.range,
                 "a collection cannot have %lld items");
}

CPrinter::Text CPrinter::spell(const ir::ExprNode& expr) {
  const std::vector<ir::Expr>& operands = expr.operands;
  const auto postfix = [](std::string text) { return Text{std::move(text), postfixPrecedence}; };
  const auto call = [&](const std::string& function) {
    return postfix(function + "(" + list(operands) + ")");
  };
  switch (expr.op) {
    case Op::Constant: return postfix(literal(expr));
    case Op::Zero: return postfix(types.zero(expr.type));
    case Op::Variable: return postfix(variable(expr.var));
    case Op::Field:
      return postfix(expression(operands[0], postfixPrecedence) + "." +
                     types.fieldName(*operands[0]->type.record, expr.integer));
    case Op::Index: {
      const std::string array = expression(operands[0], postfixPrecedence);
      return postfix(array + ".at[" +
                     index(operands[1], std::to_string(operands[0]->type.length), expr.range,
                           "the array has %lld items") +
                     "]");
    }
    case Op::Element: return postfix(storage(expr.var) + "[" + expression(operands[0]) + "]");
    case Op::Extent:
      return postfix((operands.empty() ? head(expr.var) + "->" : batchMember(expr) + ".") +
                     (expr.integer == 0 ? "rows" : "columns"));
    case Op::Item: {
      if (expr.var->type.isDense()) return postfix(denseItem(expr));
      const std::string bag = storage(expr.var);
      const std::string at =
          index(operands[0], "fal_bag_size(" + bag + ")", expr.range, "the collection has %lld items");
      return postfix(fmt::format("FAL_ITEMS({}, {})[{}]", types.nameOf(expr.type), bag, at));
    }
    case Op::Convert: return conversion(expr);
    case Op::Select: {
      std::string text = expression(operands[0], selectPrecedence + 1);
      text += " ? " + expression(operands[1], selectPrecedence + 1);
      return {text + " : " + expression(operands[2], selectPrecedence), selectPrecedence};
    }
    case Op::Min: return call("fal_min_" + types.nameOf(expr.type));
    case Op::Max: return call("fal_max_" + types.nameOf(expr.type));
    case Op::Abs:
      if (expr.type.isFloating()) return call(math("fabs"));
      if (!expr.type.isSigned()) return spell(*operands[0]);
      return postfix(
          checked("abs_" + types.nameOf(expr.type), list(operands), expr.range,
                  fmt::format("integer overflow: abs(%lld) does not fit in '{}'", toString(expr.type))));
    case Op::Math:
      return expr.type.isFloating() ? call(math(expr.text))
                                    : Text{"!!" + call(math(expr.text)).text, prefixPrecedence};
    case Op::Random: return call("fal_random");
    case Op::EdgeIndex: return call("fal_edge_index");
    case Op::Hash: return call("fal_hash");
    case Op::Size: return postfix("fal_bag_size(" + storage(expr.var) + ")");
    case Op::Contains:
      return postfix(
          fmt::format("{}({}, {})", types.contains(operands[0]->type), storage(expr.var), list(operands)));
    case Op::Find: return postfix(fmt::format("fal_find({}, {})", storage(expr.var), list(operands)));
    default: break;
  }
  if (ir::symbolOf(expr.op) != nullptr) return arithmetic(expr);
  return postfix(graphQuery(expr));
}

std::string CPrinter::batchMember(const ir::ExprNode& expr) {
  return fmt::format(
      "FAL_VALUES(fal_member, {})[{}]", storage(expr.var),
      index(expr.operands[0], head(expr.var) + "->rows", expr.range, "the batch has %lld members"));
}

std::string CPrinter::denseItem(const ir::ExprNode& expr) {
  const TypeKind kind = expr.var->type.kind;
  const auto cell = [&](const char* function, const std::string& matrix, size_t first) {
    const int rowSite = vocabulary.site(expr.range, "row %lld is out of range: the matrix has %lld rows");
    return checked(function, fmt::format("{}, {}, {}", matrix, list(expr.operands, first), rowSite),
                   expr.range, "column %lld is out of range: the matrix has %lld columns");
  };
  const std::string at = kind == TypeKind::Matrix  ? cell("cell", head(expr.var), 0)
                         : kind == TypeKind::Batch ? cell("member_cell", batchMember(expr), 1)
                                                   : index(expr.operands[0], head(expr.var) + "->rows",
                                                           expr.range, "the vector has %lld items");
  return fmt::format("FAL_VALUES({}, {})[{}]", types.nameOf(expr.type), storage(expr.var), at);
}

CPrinter::Text CPrinter::arithmetic(const ir::ExprNode& expr) {
  const std::vector<ir::Expr>& operands = expr.operands;
  const std::string symbol = ir::symbolOf(expr.op);
  const std::string type = types.nameOf(expr.type);
  const int precedence = ir::precedenceOf(expr.op);
  const std::string overflow = "does not fit in '" + toString(expr.type) + "'";
  if (expr.op == Op::Negate && expr.type.isSigned())
    return {checked("subtract_" + type, "0, " + list(operands), expr.range,
                    "integer overflow: %lld - %lld " + overflow),
            postfixPrecedence};
  if (operands.size() == 1) return {symbol + expression(operands[0], postfixPrecedence), precedence};

  if ((expr.op == Op::Divide || expr.op == Op::Remainder) && expr.type.isInteger()) {
    const char* number = expr.type.isSigned() ? "%lld" : "%llu";
    const std::string message = fmt::format("integer division {} {} {} has no result in '{}'", number,
                                            expr.op == Op::Divide ? "/" : "%%", number, toString(expr.type));
    return {checked(checkedName(expr.op) + ("_" + type), list(operands), expr.range, message),
            postfixPrecedence};
  }
  if (expr.op >= Op::Add && expr.op <= Op::Multiply && expr.type.isSigned())
    return {checked(checkedName(expr.op) + ("_" + type), list(operands), expr.range,
                    "integer overflow: %lld " + symbol + " %lld " + overflow),
            postfixPrecedence};

  const std::string left = expression(operands[0], expr.op == Op::ShiftLeft ? prefixPrecedence : precedence);
  if (expr.op != Op::ShiftLeft && expr.op != Op::ShiftRight)
    return {left + " " + symbol + " " + expression(operands[1], precedence + 1), precedence};
  // Shifts count modulo the width and drop the bits that leave, as on devices.
  const bool wide = expr.type.kind >= TypeKind::Long;
  const std::string count =
      fmt::format("({} & {})", expression(operands[1], prefixPrecedence), wide ? 63 : 31);
  if (expr.op == Op::ShiftRight) return {left + " >> " + count, precedence};
  return {fmt::format("({})(({}){} << {})", type, wide ? "ulong" : "uint", left, count), prefixPrecedence};
}

CPrinter::Text CPrinter::conversion(const ir::ExprNode& expr) {
  const ir::Expr& value = expr.operands[0];
  if (expr.type.kind == TypeKind::Bool)
    return {expression(value, ir::precedenceOf(Op::Less)) + " != 0", ir::precedenceOf(Op::NotEqual)};
  const std::string cast = "(" + types.nameOf(expr.type) + ")";
  if (!value->type.isFloating() || expr.type.isFloating())
    return {cast + expression(value, prefixPrecedence), prefixPrecedence};

  const auto low = static_cast<double>(ir::least(expr.type)->integer);
  const double high = static_cast<double>(static_cast<uint64_t>(ir::greatest(expr.type)->integer)) + 1;
  const std::string arguments =
      list({value, ir::realConstant(value->type, low), ir::realConstant(value->type, high)});
  return {cast + checked("whole_" + types.nameOf(value->type), arguments, expr.range,
                         "overflow: %g does not fit in '" + toString(expr.type) + "'"),
          prefixPrecedence};
}

std::string CPrinter::graphQuery(const ir::ExprNode& expr) {
  const std::vector<ir::Expr>& operands = expr.operands;
  const auto arguments = [&] { return graph(expr.var, ir::partsFor(expr)) + ", " + list(operands); };
  const std::string tooFew = "index %lld is out of range: the point has %lld ";
  const std::string noEdge =
      "edge %lld is out of range: the graph has %lld edges, and NONE (as when there is no such edge) is -1";
  const auto ofEdge = [&] { return operands[0]->type.kind == TypeKind::Edge; };
  switch (expr.op) {
    case Op::PointCount: return shape(expr.var) + ".points";
    case Op::EdgeCount: return shape(expr.var) + ".edges";
    case Op::IsUndirected: return shape(expr.var) + ".undirected";
    case Op::PointAt:
      return "((int)" +
             checked("index", list(operands) + ", " + shape(expr.var) + ".points", expr.range,
                     "point %lld is out of range: the graph has %lld points, and NONE is -1") +
             ")";
    case Op::EdgeAt:
      return checked("index", list(operands) + ", " + shape(expr.var) + ".edges", expr.range, noEdge);
    case Op::ListedEdge: return "fal_listed_edge(" + arguments() + ")";
    case Op::IsDeleted:
      return (ofEdge() ? "fal_is_deleted_edge(" : "fal_is_deleted_point(") + arguments() + ")";
    case Op::Living:
      if (!ofEdge())
        return checked("living_point", arguments(), expr.range,
                       "the point with the index %lld has been deleted");
      return checked("living_edge", fmt::format("{}, {}", arguments(), vocabulary.site(expr.range, noEdge)),
                     expr.range, "edge %lld has been deleted");
    case Op::OutDegree: return "fal_out_degree(" + arguments() + ")";
    case Op::InDegree: return "fal_in_degree(" + arguments() + ")";
    case Op::OutEdgeAt:
      return fmt::format("fal_out_edge({}, {})", graph(expr.var, ir::partsFor(expr)),
                         checked("out_arc", arguments(), expr.range, tooFew + "outgoing edges"));
    case Op::InEdgeAt:
      return fmt::format("fal_in_edge({}, {})", graph(expr.var, ir::partsFor(expr)),
                         checked("in_arc", arguments(), expr.range, tooFew + "incoming edges"));
    case Op::EdgeSource: return "fal_source(" + arguments() + ")";
    case Op::EdgeTarget: return "fal_target(" + arguments() + ")";
    case Op::EdgeWeight: return fmt::format("fal_weight({}, {})", types.nameOf(expr.type), arguments());
    case Op::EdgeTwin:
      return checked("twin", arguments(), expr.range, "edge %lld has no twin: the graph is directed");
    case Op::EdgeBetween: return "fal_edge_between(" + arguments() + ")";
    case Op::HasEdge: return "(fal_arc_between(" + arguments() + ") != FAL_NONE)";
    case Op::SlotOf: return "fal_slot_of(" + arguments() + ")";
    case Op::IndexOf: return "fal_index_of(" + arguments() + ")";
    default: return special(expr);
  }
}

}  // namespace fal::codegen
