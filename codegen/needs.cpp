#include "codegen/needs.h"

#include <llvm/ADT/STLExtras.h>

#include <fmt/format.h>

#include <map>

#include "compiler/ir/region.h"
#include "compiler/ir/walk.h"

namespace fal::codegen {
namespace {

using ir::TypeKind;

bool holdsDouble(const ir::Type& type) {
  if (type.kind == TypeKind::Graph) return false;
  return type.kind == TypeKind::Double || (type.element && holdsDouble(*type.element)) ||
         (type.record != nullptr && llvm::any_of(type.record->fields, [](const ir::StructType::Field& field) {
            return holdsDouble(field.type);
          }));
}

bool isLongUpdate(const ir::Stmt& stmt) {
  if (!ir::isAction(stmt, ir::Action::Exchange)) return false;
  const TypeKind kind = stmt.arguments[0]->type.kind;
  return kind == TypeKind::Long || kind == TypeKind::ULong || kind == TypeKind::Double ||
         kind == TypeKind::Edge;
}

class NeedFinder {
 public:
  std::map<std::string, SourceRange> firstPlaces;

  void search(const ir::Block& block, SourceRange around, const char* longUpdates) {
    const auto usesDouble = [](const ir::Expr& expr) {
      return holdsDouble(expr->type) || (expr->var != nullptr && holdsDouble(expr->var->type));
    };
    ir::walk(block, [&](const ir::Stmt& stmt) {
      const SourceRange range = stmt.range.file != 0 ? stmt.range : around;
      const std::vector<ir::Expr> exprs = ir::exprsOf(stmt);
      // A message passes its floats as their bits.
      const bool message = ir::isAction(stmt, ir::Action::Fail) || ir::isAction(stmt, ir::Action::Print);
      if ((stmt.var != nullptr && holdsDouble(stmt.var->type)) ||
          (stmt.object != nullptr && holdsDouble(stmt.object->type)) ||
          llvm::any_of(exprs, [&](const ir::Expr& expr) {
            return ir::anyExpr(message ? unwidened(expr) : expr, usesDouble);
          }))
        firstPlaces.emplace("doubles", range);
      if (isLongUpdate(stmt)) firstPlaces.emplace(longUpdates, range);
    });
  }
};

}  // namespace

ir::Expr unwidened(const ir::Expr& operand) {
  const bool widens = operand->op == ir::Op::Convert && operand->type.kind == TypeKind::Double &&
                      operand->operands[0]->type.kind == TypeKind::Float;
  return widens ? operand->operands[0] : operand;
}

std::string printNeeds(const ir::Module& module, const Vocabulary& vocabulary) {
  NeedFinder finder;
  for (const auto& region : module.regions) {
    for (const ir::Stage& stage : region->stages) {
      for (const ir::Function& function : stage.functions)
        finder.search(function.body, stage.loop.range, "64-bit updates");
      finder.search(stage.start, stage.loop.range, "64-bit reductions");
      finder.search(stage.finish, stage.loop.range, "64-bit reductions");
    }
    finder.search(region->step.body, region->range, "64-bit updates");
  }
  std::string text;
  for (const auto& [feature, range] : finder.firstPlaces)
    text += fmt::format("// Needs {}: {}\n", feature, vocabulary.place(range));
  return module.changesGraphs ? text + "#define FAL_CHANGING 1\n" : text;
}

}  // namespace fal::codegen
