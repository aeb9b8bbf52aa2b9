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

}  // namespace fal::ir
