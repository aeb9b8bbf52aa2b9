// Which of the language's rules for parallel loops covers a write.
#pragma once

#include "compiler/analysis/effects.h"

namespace fal::ir {

/// Whether the iteration has won the element that it writes by a claim.
bool isClaimed(const Access& write);

/// The MIN or MAX of a shared field that this store is a companion of, or null.
const Stmt* keyUpdateOf(const Access& store, const Effects& effects);

/// Whether all writes that change the field give it one value.
bool storesOneValue(const Field& field, const Effects& effects);

/// The store by which an iteration sets its own element before others' writes to it take effect, or null.
const Access* leadingStore(const Field& field, const Effects& effects);

}  // namespace fal::ir
