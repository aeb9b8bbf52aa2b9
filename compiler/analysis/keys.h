// How the body of a loop with a frontier uses its point's key.
#pragma once

#include "compiler/analysis/effects.h"

namespace fal::ir {

/// Whether the key may be read once, as it was at the start. That is one of the choices that the language
/// leaves, unless the point could then miss a write of its own.
bool mayReadOnce(const Expr& key, const Effects& effects);

/// Whether an offer is the key, or a choice between it and something else.
bool offersKeyItself(const Expr& key, const Effects& effects);

/// Whether points with equal keys all store one value, and it does no harm if two of them succeed.
bool makesSameOffers(const Expr& key, const Effects& effects);

}  // namespace fal::ir
