#include "compiler/analysis/device.h"

#include <algorithm>

#include "compiler/ir/walk.h"

namespace fal::ir {

bool deviceHolds(const Type& type) {
  if (type.kind == TypeKind::Struct)
    return std::all_of(type.record->fields.begin(), type.record->fields.end(),
                       [](const StructType::Field& field) { return deviceHolds(field.type); });
  return type.kind == TypeKind::Array ? deviceHolds(*type.element) : type.isScalar();
}

bool deviceComputes(const Expr& expr) {
  return !anyExpr(expr,
                  [](const Expr& part) { return !deviceHolds(part->type) || part->op >= Op::ArgumentCount; });
}

bool fitsInStep(const Stmt& stmt) {
  if (stmt.parallel) return std::all_of(stmt.arguments.begin(), stmt.arguments.end(), deviceComputes);
  const std::vector<Expr> exprs = exprsOf(stmt);
  if (!std::all_of(exprs.begin(), exprs.end(), deviceComputes)) return false;
  if (!std::all_of(stmt.body.begin(), stmt.body.end(), fitsInStep) ||
      !std::all_of(stmt.other.begin(), stmt.other.end(), fitsInStep))
    return false;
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
