#include "compiler/analysis/liveness.h"

#include "compiler/analysis/values.h"

namespace fal::ir {
namespace {

/// Whether the loop stores to all of the property, and looks at each value only after that.
bool overwrites(const Stmt& loop, const Var* property) {
  if (loop.domain != Domain::Points || loop.object != property->type.graph) return false;
  const auto isOwn = [&](const Expr& expr) {
    return expr->op == Op::Element && isUseOf(expr->operands[0], loop.var);
  };
  bool elsewhere = false;
  visit(loop.body, [&](const Expr& expr) { elsewhere |= expr->var == property && !isOwn(expr); });
  for (const Stmt& stmt : loop.body) {
    if (mentions(stmt, property))
      return !elsewhere && stmt.kind == StmtKind::Assign && stmt.place->var == property &&
             !mentions(stmt.value, property);
    if (escapes(stmt)) break;
  }
  return false;
}

class Liveness {
 public:
  explicit Liveness(const Module& module) : module_(module) {}

  VarSet live;

  /// Nothing jumps into a block, so what a statement sets stays set for the rest of it.
  void scan(Block::const_iterator first, Block::const_iterator last, VarSet set) {
    for (; first != last; ++first) {
      const Stmt& stmt = *first;
      const bool storesWhole = assignsVariable(stmt);
      const bool clears = isAction(stmt, Action::Resize) && isConstant(stmt.arguments[0], 0);
      if (stmt.parallel && !escapes(stmt))
        for (const Var* var : writtenIn(stmt.body))
          if (var->type.isPointProperty() && overwrites(stmt, var)) set.insert(var);
      if (clears) set.insert(stmt.object);
      read(stmt.object, set);
      for (const Expr& expr : storesWhole ? std::vector<Expr>{stmt.value} : exprsOf(stmt))
        visit(expr, [&](const Expr& part) { read(part->var, set); });
      if (stmt.kind == StmtKind::Declare && stmt.var->type.isObject()) read(stmt.var->type.graph, set);
      if (stmt.kind == StmtKind::Call) readGlobalsOfFunctions(set);
      set.insert({storesWhole ? stmt.place->var : stmt.var, stmt.edge, stmt.weight});
      for (const Block* inner : {&stmt.body, &stmt.other}) scan(inner->begin(), inner->end(), set);
    }
  }

 private:
  void read(const Var* var, const VarSet& set) {
    if (var == nullptr) return;
    if (set.count(var) == 0) live.insert(var);
    if (var->type.isObject()) read(var->type.graph, set);
  }

  void readGlobalsOfFunctions(const VarSet& set) {
    const auto readGlobal = [&](const Var* var) {
      read(var != nullptr && var->storage == Storage::Global ? var : nullptr, set);
    };
    for (auto function = module_.functions.begin() + 1; function != module_.functions.end(); ++function) {
      visit(function->body, [&](const Expr& expr) { readGlobal(expr->var); });
      walk(function->body, [&](const Stmt& stmt) { readGlobal(stmt.object); });
    }
  }

  const Module& module_;
};

}  // namespace

std::vector<Var*> liveBefore(Module& module, const Trail& trail) {
  Liveness liveness(module);
  for (const auto& step : trail) {
    const auto& [block, index] = step;
    const auto at = block->begin() + static_cast<ptrdiff_t>(index);
    // A loop around it comes round again.
    liveness.scan(isLoop(*at) || &step == &trail.back() ? at : at + 1, block->end(), {});
    // A point that is added later gets a property's first value.
    for (auto earlier = block->begin(); module.changesGraphs && earlier != at; ++earlier)
      if (earlier->kind == StmtKind::Declare && earlier->var->type.isProperty() && earlier->value)
        liveness.live.insert({earlier->var, earlier->var->type.graph});
  }
  std::vector<Var*> ordered;
  for (Var& var : module.vars)
    if (liveness.live.count(&var) != 0) ordered.push_back(&var);
  return ordered;
}

}  // namespace fal::ir
