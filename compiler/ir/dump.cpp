#include "compiler/ir/dump.h"

#include <fmt/format.h>

#include <map>

#include "compiler/ir/region.h"
#include "compiler/ir/walk.h"

namespace fal::ir {
namespace {

struct Operator {
  const char* symbol;
  int precedence;
};

const std::map<Op, Operator>& operators() {
  static const std::map<Op, Operator> table = {{Op::Negate, {"-", prefixPrecedence}},
                                               {Op::Not, {"!", prefixPrecedence}},
                                               {Op::Complement, {"~", prefixPrecedence}},
                                               {Op::Multiply, {"*", 13}},
                                               {Op::Divide, {"/", 13}},
                                               {Op::Remainder, {"%", 13}},
                                               {Op::Add, {"+", 12}},
                                               {Op::Subtract, {"-", 12}},
                                               {Op::ShiftLeft, {"<<", 11}},
                                               {Op::ShiftRight, {">>", 11}},
                                               {Op::Less, {"<", 10}},
                                               {Op::LessEqual, {"<=", 10}},
                                               {Op::Greater, {">", 10}},
                                               {Op::GreaterEqual, {">=", 10}},
                                               {Op::Equal, {"==", 9}},
                                               {Op::NotEqual, {"!=", 9}},
                                               {Op::BitAnd, {"&", 8}},
                                               {Op::BitXor, {"^", 7}},
                                               {Op::BitOr, {"|", 6}},
                                               {Op::And, {"&&", 5}},
                                               {Op::Or, {"||", 4}},
                                               {Op::Select, {nullptr, 3}},
                                               {Op::Convert, {nullptr, prefixPrecedence}}};
  return table;
}

const char* functionName(Op op) {
  // From Op::Min on, in order.
  static constexpr const char* names[] = {
      "min",       "max",          "abs",        "math",      "random",      "hash",           "npoints",
      "nedges",    "isUndirected", "point",      "edge",      "outDegree",   "inDegree",       "outEdge",
      "inEdge",    "src",          "dst",        "weight",    "twin",        "getedge",        "hasEdge",
      "id",        "pointById",    "slot",       "index",     "leastWeight", "greatestWeight", "marked",
      "isdel",     "living",       "listedEdge", "edgeIndex", "size",        "contains",       "find",
      "extent",    "argc",         "argv",       "path",      "atol",        "atof",           "resumeAt",
      "saveIsDue", "section",      "stream"};
  static_assert(std::size(names) == static_cast<int>(Op::StandardStream) - static_cast<int>(Op::Min) + 1);
  return names[static_cast<int>(op) - static_cast<int>(Op::Min)];
}

const char* actionName(Action what) {
  static constexpr const char* names[] = {
      "fail",       "append",    "resize",   "sort",           "orderBy",      "union",      "copy",
      "swap",       "read",      "write",    "makeUndirected", "makeSimple",   "mergeEdges", "subgraph",
      "addEdge",    "delEdge",   "addPoint", "delPoint",       "readProperty", "output",     "print",
      "scan",       "readLine",  "open",     "close",          "clock",        "quit",       "intrinsic",
      "sections",   "savePoint", "runStage", "rescan",         "activate",     "prefetch",   "exchange",
      "accumulate", "mark"};
  static_assert(std::size(names) == static_cast<int>(Action::Mark) + 1);
  return names[static_cast<int>(what)];
}

std::string list(const std::vector<Expr>& exprs) {
  std::string text;
  for (const Expr& expr : exprs) text += (text.empty() ? "" : ", ") + toString(expr);
  return text;
}

std::string constantText(const ExprNode& node) {
  if (node.type.kind == TypeKind::String) return '"' + node.text + '"';
  if (node.type.kind == TypeKind::Bool) return node.integer != 0 ? "true" : "false";
  if (node.type.isFloating())
    return node.real == greatest(node.type)->real ? "INF" : fmt::format("{}", node.real);
  if (!node.type.isInteger() && node.integer == -1) return "NONE";
  return node.type.isScalar() && node.integer == greatest(node.type)->integer ? "INF"
                                                                              : std::to_string(node.integer);
}

std::string declaration(const Var* var) { return toString(var->type) + " " + var->name; }

class Dumper {
 public:
  std::string text;

  void function(const std::string& prefix, const Function& function) {
    std::string parameters;
    for (const Var* parameter : function.parameters)
      parameters += (parameters.empty() ? "" : ", ") + declaration(parameter);
    nested(fmt::format("{}{}({})", prefix, function.name, parameters), function.body);
  }

  void region(const Region& region) {
    line(fmt::format("region {}", region.number));
    ++depth_;
    for (const StateVar& shared : region.state)
      line("state " + declaration(shared.var) + (shared.first ? " = " + toString(shared.first) : ""));
    function("", region.step);
    for (const Stage& stage : region.stages) {
      line(fmt::format("stage {}", stage.number));
      ++depth_;
      if (!stage.start.empty()) nested("start", stage.start);
      if (stage.functions.empty()) statement(stage.loop);
      for (const Function& part : stage.functions) function("", part);
      if (!stage.finish.empty()) nested("finish", stage.finish);
      --depth_;
    }
    --depth_;
  }

 private:
  void line(const std::string& content) { text += std::string(2 * depth_, ' ') + content + '\n'; }

  void nested(const std::string& head, const Block& block) {
    line(head);
    ++depth_;
    for (const Stmt& stmt : block) statement(stmt);
    --depth_;
  }

  static std::string domain(const Stmt& stmt) {
    switch (stmt.domain) {
      case Domain::Points: return stmt.object->name + ".points";
      case Domain::Edges: return stmt.object->name + ".edges";
      case Domain::Range: return "range(" + list(stmt.arguments) + ")";
      case Domain::Items: return stmt.object->name;
      case Domain::Neighbours: break;
    }
    constexpr const char* lists[] = {".outnbrs", ".innbrs", ".nbrs"};
    return toString(stmt.value) + lists[static_cast<int>(stmt.direction)] + " by " + stmt.edge->name;
  }

  static std::string head(const Stmt& stmt) {
    const std::string value = stmt.value ? toString(stmt.value) : "";
    const std::string result = stmt.var != nullptr ? declaration(stmt.var) + " = " : "";
    switch (stmt.kind) {
      case StmtKind::Declare: return stmt.value ? result + value : declaration(stmt.var);
      case StmtKind::Assign: return toString(stmt.place) + " = " + value;
      case StmtKind::Update:
        return fmt::format("{}{} {}({}, {})", result, stmt.sharing == Sharing::Shared ? "shared" : "own",
                           toString(stmt.update), toString(stmt.place), value);
      case StmtKind::If: return "if " + value;
      case StmtKind::Loop: return "while " + value;
      case StmtKind::ForEach:
        return fmt::format("{} {} in {}", stmt.parallel ? "foreach" : "for", stmt.var->name, domain(stmt));
      case StmtKind::Break: return "break";
      case StmtKind::Continue: return "continue";
      case StmtKind::Scope: return "scope " + stmt.var->name;
      case StmtKind::Exit: return "exit " + stmt.var->name;
      case StmtKind::Call: return result + stmt.callee->name + "(" + list(stmt.arguments) + ")";
      case StmtKind::Return: return "return " + value;
      case StmtKind::Launch: return fmt::format("launch region {}", stmt.region->number);
      case StmtKind::Action: break;
    }
    if (stmt.action == Action::Intrinsic) return stmt.text + "(" + list(stmt.arguments) + ")";
    // An action has at most one of them.
    const int64_t number = stmt.integer + stmt.stage + stmt.savePoint;
    return fmt::format("{}{}{}{}({})", result, stmt.object != nullptr ? stmt.object->name + "." : "",
                       actionName(stmt.action), number != 0 ? " " + std::to_string(number) : "",
                       list(stmt.arguments));
  }

  void statement(const Stmt& stmt) {
    nested(head(stmt), stmt.body);
    if (!stmt.other.empty()) nested(stmt.kind == StmtKind::Loop ? "then" : "else", stmt.other);
  }

  size_t depth_ = 0;
};

}  // namespace

const char* symbolOf(Op op) {
  const auto found = operators().find(op);
  return found != operators().end() ? found->second.symbol : nullptr;
}

int precedenceOf(Op op) {
  const auto found = operators().find(op);
  return found != operators().end() ? found->second.precedence : postfixPrecedence;
}

std::string toString(UpdateOp op) {
  constexpr const char* names[] = {"MIN", "MAX", "+=", "*=", "|=", "&=", "^=", "claim"};
  return names[static_cast<int>(op)];
}

std::string toString(const Expr& expr) {
  const std::vector<Expr>& operands = expr->operands;
  const auto operand = [&](size_t i) {
    const bool loose = precedenceOf(operands[i]->op) < precedenceOf(expr->op) + static_cast<int>(i);
    return loose ? "(" + toString(operands[i]) + ")" : toString(operands[i]);
  };
  if (const char* symbol = symbolOf(expr->op))
    return operands.size() == 1 ? symbol + operand(0) : operand(0) + " " + symbol + " " + operand(1);
  switch (expr->op) {
    case Op::Constant: return constantText(*expr);
    case Op::Zero: return "{}";
    case Op::Variable: return expr->var->name;
    case Op::Field: return operand(0) + "." + operands[0]->type.record->fields[expr->integer].name;
    case Op::Index: return operand(0) + "[" + toString(operands[1]) + "]";
    case Op::Element:
    case Op::Item: {
      std::string text = expr->var->name;
      for (const Expr& index : operands) text += "[" + toString(index) + "]";
      return text;
    }
    case Op::Extent:
      return expr->var->name + (operands.empty() ? "" : "[" + list(operands) + "]") +
             (expr->integer == 0 ? ".rows" : ".cols");
    case Op::Convert: return "(" + toString(expr->type) + ")" + operand(0);
    case Op::Select: return operand(0) + " ? " + operand(1) + " : " + operand(2);
    case Op::Math: return expr->text + "(" + list(operands) + ")";
    default: break;
  }
  return (expr->var != nullptr ? expr->var->name + "." : "") + functionName(expr->op) + "(" + list(operands) +
         ")";
}

std::string asWritten(const Expr& expr) {
  return toString(
      rewrite(expr, [](const Expr& part) { return part->op == Op::Convert ? part->operands[0] : nullptr; }));
}

std::string toString(const Module& module) {
  Dumper dumper;
  for (const Function& function : module.functions) dumper.function("function ", function);
  for (const auto& region : module.regions) dumper.region(*region);
  return dumper.text;
}

}  // namespace fal::ir
