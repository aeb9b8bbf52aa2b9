#include "compiler/analysis/keys.h"

#include <llvm/ADT/STLExtras.h>

namespace fal::ir {
namespace {

bool passesOn(const Expr& offer, const Expr& key) {
  const bool chooses = offer->op == Op::Min || offer->op == Op::Max || offer->op == Op::Convert;
  return same(offer, key) || (chooses && llvm::any_of(offer->operands, [&](const Expr& operand) {
                                return passesOn(operand, key);
                              }));
}

}  // namespace

bool mayReadOnce(const Expr& key, const Effects& effects) {
  return key->op != Op::Convert && !effects.any([&](const Access& write) {
    if (!write.writes() || !write.field.overlaps(fieldOf(key))) return false;
    const UpdateOp op = write.stmt->update;
    return write.where != Where::Neighbour ||
           (write.how == How::Update && !isIdempotent(op) && op != UpdateOp::Claim);
  });
}

bool offersKeyItself(const Expr& key, const Effects& effects) {
  return effects.any([&](const Access& access) {
    return access.how == How::Update && passesOn(effects.definitions().resolve(access.stmt->value), key);
  });
}

bool makesSameOffers(const Expr& key, const Effects& effects) {
  const auto isSame = [&](const Expr& value) {
    return effects.isUniform(substitute(effects.definitions().resolve(value), key, zero(key->type)));
  };
  int updates = 0;
  return mayReadOnce(key, effects) && !effects.any([&](const Access& write) {
    if (!write.writes()) return false;
    const Stmt& stmt = *write.stmt;
    if (stmt.kind == StmtKind::Assign) return write.where != Where::Whole || stmt.value->op != Op::Constant;
    const bool replaces = write.how == How::Update && (isOffer(stmt) || stmt.update == UpdateOp::Claim);
    return !replaces || write.where != Where::Neighbour || ++updates > 1 || stmt.var != nullptr ||
           !stmt.other.empty() || !isSame(stmt.value) || !llvm::all_of(stmt.arguments, isSame);
  });
}

}  // namespace fal::ir
