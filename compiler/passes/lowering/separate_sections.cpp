#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/ir/region.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

/// Whether the order in which it runs could show outside the program's variables.
bool isSeenOutside(const Stmt& stmt) {
  constexpr Action inside[] = {
      Action::Fail,     Action::Append,  Action::Resize,         Action::Sort,       Action::Union,
      Action::Copy,     Action::Swap,    Action::MakeUndirected, Action::MakeSimple, Action::MergeEdges,
      Action::Subgraph, Action::AddEdge, Action::DelEdge,        Action::AddPoint,   Action::DelPoint};
  if (stmt.kind == StmtKind::Launch) {
    const std::vector<Block*> blocks = stmt.region->blocks();
    return llvm::any_of(blocks, [](const Block* block) {
      return anyStmt(*block, [](const Stmt& inner) { return isAction(inner, Action::Print); });
    });
  }
  return stmt.kind == StmtKind::Call || (stmt.kind == StmtKind::Action &&
                                         std::count(std::begin(inside), std::end(inside), stmt.action) == 0);
}

struct Footprint {
  explicit Footprint(const Block& section) : written(writtenIn(section)) {
    const auto note = [&](const Expr& expr) { used.insert(expr->var); };
    visit(section, note);
    walk(section, [&](const Stmt& stmt) {
      written.insert(stmt.var);
      used.insert(stmt.object);
      if (stmt.kind != StmtKind::Launch) return;
      for (const Binding& binding : stmt.region->bindings) used.insert(binding.object);
      for (const StateVar& shared : stmt.region->state) {
        if (shared.first) visit(shared.first, note);
        written.insert(shared.result);
      }
    });
    used.insert(written.begin(), written.end());
    used.erase(nullptr);
    for (const Var* var : VarSet(used))
      if (var->type.isObject() && var->type.graph != nullptr) used.insert(var->type.graph);
  }

  /// Only a graph can be on two devices at once.
  bool hinders(const Footprint& other) const {
    return llvm::any_of(used, [&](const Var* var) {
      return other.used.count(var) != 0 &&
             (written.count(var) != 0 || (var->type.isObject() && var->type.kind != TypeKind::Graph));
    });
  }

  VarSet written;
  VarSet used;
};

bool areSeparate(const Block& sections) {
  std::vector<Footprint> footprints;
  for (const Stmt& section : sections) {
    if (escapes(section) || anyStmt(section, isSeenOutside)) return false;
    const Footprint own(section.body);
    for (const Footprint& other : footprints)
      if (own.hinders(other) || other.hinders(own)) return false;
    footprints.push_back(own);
  }
  return sections.size() > 1;
}

void separateIn(Block& block) {
  Block out;
  for (auto next = block.begin(); next != block.end();) {
    Block group;
    do {
      separateIn(next->body);
      separateIn(next->other);
      group.push_back(std::move(*next++));
    } while (isSection(group.back()) && next != block.end() && isSection(*next) && next->value->integer > 0);
    if (isSection(group.front())) {
      for (Stmt& section : group) section.value = boolean(true);
      if (areSeparate(group)) {
        out.push_back(action(Action::Sections, nullptr, {}, group.front().range));
        out.back().body = std::move(group);
        continue;
      }
    }
    append(out, std::move(group));
  }
  block = std::move(out);
}

}  // namespace

void separateSections(Module& module) {
  for (Function& function : module.functions) separateIn(function.body);
}

}  // namespace fal::ir
