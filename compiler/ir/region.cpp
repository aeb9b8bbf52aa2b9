#include "compiler/ir/region.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace fal::ir {

Stage& Region::stage(int stageNumber) {
  return *llvm::find_if(stages, [&](const Stage& each) { return each.number == stageNumber; });
}

Var* Region::addState(Module& module, const std::string& name, const Type& type, Expr first, size_t place) {
  Var* var = module.newVar(name, type);
  var->storage = Storage::State;
  state.insert(state.begin() + static_cast<ptrdiff_t>(std::min(place, state.size())),
               {var, std::move(first), nullptr});
  return var;
}

int Region::bindingOf(const Var* object) const {
  const auto found = llvm::find_if(bindings, [&](const Binding& binding) {
    return binding.object == object && binding.stage == nullptr && binding.kind != Binding::Kind::Marks;
  });
  return found != bindings.end() ? static_cast<int>(found - bindings.begin()) : -1;
}

std::vector<Block*> Region::blocks() {
  std::vector<Block*> all = {&step.body};
  for (Stage& each : stages) {
    all.insert(all.end(), {&each.loop.body, &each.start, &each.finish});
    for (Function& function : each.functions) all.push_back(&function.body);
  }
  return all;
}

std::set<GraphPart> partsFor(const ExprNode& expr) {
  using Part = GraphPart;
  switch (expr.op) {
    case Op::OutDegree:
    case Op::OutEdgeAt: return {Part::OutBounds};
    case Op::InDegree: return {Part::InBounds};
    case Op::InEdgeAt: return {Part::InBounds, Part::InEdges};
    case Op::EdgeSource: return {Part::Sources};
    case Op::EdgeTarget: return {Part::OutEnds};
    case Op::EdgeWeight: return {Part::OutWeights};
    case Op::EdgeTwin: return {Part::InEdges};
    case Op::EdgeBetween:
    case Op::HasEdge: return {Part::OutBounds, Part::OutEnds, Part::Indices};
    case Op::SlotOf: return {Part::Indices, Part::SlotsOfIndices};
    case Op::IndexOf: return {Part::Indices};
    case Op::IsDeleted:
    case Op::Living:
      return {expr.operands[0]->type.kind == TypeKind::Edge ? Part::EdgeRecords : Part::Deleted};
    case Op::ListedEdge: return {Part::EdgeList};
    default: return {};
  }
}

std::set<GraphPart> partsFor(Direction direction, bool edge, bool weight) {
  std::set<GraphPart> parts;
  if (direction != Direction::In) {
    parts.insert({GraphPart::OutBounds, GraphPart::OutEnds});
    if (weight) parts.insert(GraphPart::OutWeights);
  }
  if (direction != Direction::Out) {
    parts.insert({GraphPart::InBounds, GraphPart::InEnds});
    if (weight) parts.insert(GraphPart::InWeights);
    if (edge) parts.insert(GraphPart::InEdges);
  }
  return parts;
}

}  // namespace fal::ir
