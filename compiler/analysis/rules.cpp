#include "compiler/analysis/rules.h"

namespace fal::ir {
namespace {

/// The only value that the write can leave in its place, if that is the same in all iterations; or null.
Expr valueLeftBy(const Access& write, const Effects& effects) {
  const Stmt& stmt = *write.stmt;
  const bool updates = write.how == How::Update;
  if (updates && write.place->type.kind == TypeKind::Bool && stmt.update != UpdateOp::Claim &&
      isIdempotent(stmt.update))
    return boolean(stmt.update == UpdateOp::Or || stmt.update == UpdateOp::Max);
  const bool stores = write.how == How::Store || (updates && stmt.update == UpdateOp::Claim);
  return stores && effects.isUniform(stmt.value) ? effects.definitions().resolve(stmt.value) : nullptr;
}

}  // namespace

bool isClaimed(const Access& write) {
  return write.place && write.underUpdate([&](const Stmt& update) {
    return update.update == UpdateOp::Claim && sameElement(update.place, write.place);
  }) != nullptr;
}

const Stmt* keyUpdateOf(const Access& store, const Effects& effects) {
  if (store.how != How::Store || effects.isOwn(store.field)) return nullptr;
  return store.underUpdate([&](const Stmt& update) {
    const Field key = fieldOf(update.place);
    // A scalar that only ever gets one value is a flag, which needs no winner.
    const bool flag = store.where == Where::Whole && storesOneValue(store.field, effects);
    return isOffer(update) && !flag && !effects.isLocal(key.var) && !effects.isOwn(key) &&
           !key.overlaps(store.field) && sameElement(update.place, store.place);
  });
}

bool storesOneValue(const Field& field, const Effects& effects) {
  Expr value;
  return !effects.any([&](const Access& access) {
    if (!access.writes() || !access.field.overlaps(field)) return false;
    const Expr stored = valueLeftBy(access, effects);
    if (!value) value = stored;
    return !stored || !same(value, stored);
  });
}

const Access* leadingStore(const Field& field, const Effects& effects) {
  if (effects.isOwn(field) || storesOneValue(field, effects)) return nullptr;
  for (const Access& access : effects.all())
    if (access.how == How::Store && access.atOwn() && access.field.overlaps(field) && !isClaimed(access) &&
        keyUpdateOf(access, effects) == nullptr)
      return &access;
  return nullptr;
}

}  // namespace fal::ir
