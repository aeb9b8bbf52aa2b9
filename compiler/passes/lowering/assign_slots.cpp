#include "compiler/ir/region.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

class SlotAssignment {
 public:
  explicit SlotAssignment(const Module& module) : module_(module) {}

  /// Makes the variable a slot of the graph.
  void bindPoint(Var* point, Var* graph) {
    graphOf_[point] = graph;
    point->type = TypeKind::Slot;
  }

  void bindLoops(Block& block) {
    walk(block, [&](Stmt& stmt) {
      if (!isNeighbourLoop(stmt)) return;
      bindPoint(stmt.var, stmt.object);
      graphOf_[stmt.edge] = stmt.object;
    });
  }

  void bindParameters(const Stage& stage) {
    for (const Function& function : stage.functions)
      for (Var* parameter : function.parameters) {
        const bool isKey =
            stage.frontier && parameter == function.parameters.back() && function.parameters.size() == 2;
        if (parameter->type.kind == TypeKind::Point && !isKey) bindPoint(parameter, stage.loop.object);
        if (parameter->type.kind == TypeKind::Edge && !isKey) graphOf_[parameter] = stage.loop.object;
      }
  }

  void convertIn(Block& block) {
    rewrite(block, [&](const Expr& expr) { return converted(expr); });
    walk(block, [&](Stmt& stmt) {
      if (isNeighbourLoop(stmt)) stmt.value = slot(stmt.object, stmt.value, stmt.range);
      if (isAction(stmt, Action::Activate) || isAction(stmt, Action::Mark))
        stmt.arguments[0] = slot(stmt.object, stmt.arguments[0], stmt.range);
      if (isAction(stmt, Action::DelEdge))
        stmt.arguments[0] = edge(stmt.object, stmt.arguments[0], stmt.range);
      const int points = isAction(stmt, Action::AddEdge) ? 2 : isAction(stmt, Action::DelPoint) ? 1 : 0;
      for (int i = 0; i < points; ++i) stmt.arguments[i] = index(stmt.object, stmt.arguments[i], stmt.range);
      if (isAction(stmt, Action::Union))
        for (Expr& point : stmt.arguments) point = inRange(stmt.object->type.graph, point, stmt.range);
    });
  }

  Expr converted(const Expr& expr) const {
    std::vector<Expr> operands = expr->operands;
    const SourceRange range = expr->range;
    Var* graph =
        expr->var != nullptr && expr->var->type.kind != TypeKind::Graph ? expr->var->type.graph : expr->var;
    switch (expr->op) {
      case Op::Variable:
        return expr->var->type.kind == TypeKind::Slot ? indexOf(graphOf_.at(expr->var), use(expr->var, range))
                                                      : nullptr;
      case Op::Element:
        operands[0] = expr->var->type.isPointProperty() ? slot(graph, operands[0], range)
                                                        : edgeIndex(graph, operands[0], range);
        break;
      case Op::EdgeAt:
        return module_.changesGraphs ? query(Op::ListedEdge, expr->type, graph, {expr}, range) : nullptr;
      case Op::Living:
        return expr->type.kind == TypeKind::Edge ? edge(graph, operands[0], range)
                                                 : index(graph, operands[0], range);
      case Op::EdgeBetween:
      case Op::HasEdge: operands = {slot(graph, operands[0], range), index(graph, operands[1], range)}; break;
      case Op::OutDegree:
      case Op::InDegree:
      case Op::OutEdgeAt:
      case Op::InEdgeAt:
      case Op::Marked: operands[0] = slot(graph, operands[0], range); break;
      case Op::EdgeSource:
      case Op::EdgeTarget:
        return indexOf(graph,
                       query(expr->op, TypeKind::Slot, graph, {edge(graph, operands[0], range)}, range));
      case Op::EdgeWeight:
      case Op::EdgeTwin: operands[0] = edge(graph, operands[0], range); break;
      case Op::Find: operands[0] = inRange(graph, operands[0], range); break;
      case Op::PointId: operands[0] = indexOrNone(graph, operands[0], range); break;
      default: return nullptr;
    }
    return withOperands(expr, std::move(operands));
  }

 private:
  static Expr indexOf(Var* graph, const Expr& slot) {
    return query(Op::IndexOf, TypeKind::Point, graph, {slot}, slot->range);
  }

  /// The point, or a hole of the graph. Sets keep those.
  static Expr inRange(Var* graph, const Expr& point, SourceRange range) {
    if ((point->op == Op::IndexOf || point->op == Op::PointAt) && point->var == graph) return point;
    return query(Op::PointAt, TypeKind::Point, graph, {convert(TypeKind::Long, point)},
                 range.file != 0 ? range : point->range);
  }

  /// The point, known to be in the graph.
  Expr index(Var* graph, const Expr& point, SourceRange range) const {
    Expr checked = inRange(graph, point, range);
    if (!module_.deletesPoints || checked->op == Op::IndexOf) return checked;
    return query(Op::Living, TypeKind::Point, graph, {checked}, range.file != 0 ? range : point->range);
  }

  Expr indexOrNone(Var* graph, const Expr& point, SourceRange range) const {
    const Expr none = zero(TypeKind::Point);
    return makeExpr(Op::Select, TypeKind::Point,
                    {binary(Op::Equal, point, none), none, index(graph, point, range)});
  }

  Expr slot(Var* graph, const Expr& point, SourceRange range) const {
    if (point->op == Op::IndexOf && point->var == graph) return point->operands[0];
    return query(Op::SlotOf, TypeKind::Slot, graph, {index(graph, point, range)}, range);
  }

  Expr edge(Var* graph, const Expr& value, SourceRange range) const {
    const bool made = value->op == Op::OutEdgeAt || value->op == Op::InEdgeAt || value->op == Op::EdgeTwin ||
                      value->op == Op::EdgeAt || value->op == Op::ListedEdge;
    const auto bound = graphOf_.find(value->var);
    if ((made && value->var == graph) || (bound != graphOf_.end() && bound->second == graph)) return value;
    if (module_.changesGraphs) return query(Op::Living, TypeKind::Edge, graph, {value}, range);
    return query(Op::EdgeAt, TypeKind::Edge, graph, {convert(TypeKind::Long, value)}, range);
  }

  Expr edgeIndex(Var* graph, const Expr& value, SourceRange range) const {
    const Expr checked = edge(graph, value, range);
    return module_.changesGraphs ? makeExpr(Op::EdgeIndex, TypeKind::Edge, {checked}, range) : checked;
  }

  const Module& module_;
  std::map<const Var*, Var*> graphOf_;
};

}  // namespace

void assignSlots(Module& module) {
  SlotAssignment slots(module);
  std::vector<Block*> blocks;
  for (Function& function : module.functions) blocks.push_back(&function.body);
  for (const auto& region : module.regions) {
    for (Block* block : region->blocks()) blocks.push_back(block);
    for (const Stage& stage : region->stages) slots.bindParameters(stage);
  }
  for (Block* block : blocks) slots.bindLoops(*block);
  for (Block* block : blocks) slots.convertIn(*block);
  const auto convertOnHost = [&](Expr& value) {
    if (value) value = rewrite(value, [&](const Expr& expr) { return slots.converted(expr); });
  };
  for (Parameter& parameter : module.parameters) convertOnHost(parameter.fallback);
  for (const auto& region : module.regions)
    for (StateVar& shared : region->state) convertOnHost(shared.first);
}

}  // namespace fal::ir
