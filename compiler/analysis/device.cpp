#include "compiler/analysis/device.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/ir/walk.h"

namespace fal::ir {

bool deviceHolds(const Type& type) {
  if (type.kind == TypeKind::Struct)
    return llvm::all_of(type.record->fields,
                        [](const StructType::Field& field) { return deviceHolds(field.type); });
  return type.kind == TypeKind::Array ? deviceHolds(*type.element) : type.isScalar();
}

bool deviceComputes(const Expr& expr) {
  return !anyExpr(expr, [](const Expr& part) { return !deviceHolds(part->type) || isHostOnly(part->op); });
}

bool fitsInStep(const Stmt& stmt) {
  if (stmt.parallel) return llvm::all_of(stmt.arguments, deviceComputes);
  const std::vector<Expr> exprs = exprsOf(stmt);
  if (!llvm::all_of(exprs, deviceComputes)) return false;
  if (!llvm::all_of(stmt.body, fitsInStep) || !llvm::all_of(stmt.other, fitsInStep)) return false;
  switch (stmt.kind) {
    case StmtKind::Declare: return deviceHolds(stmt.var->type);
    case StmtKind::Update: return stmt.var == nullptr && !holdsParallelLoop(stmt);
    case StmtKind::Loop: return holdsParallelLoop(stmt);
    case StmtKind::Action:
      return (stmt.action == Action::Fail && exprs.size() <= mostMessageOperands) ||
             stmt.action == Action::Resize || stmt.action == Action::Append;
    case StmtKind::ForEach:
    case StmtKind::Call:
    case StmtKind::Return:
    case StmtKind::Launch: return false;
    default: return true;
  }
}

}  // namespace fal::ir
