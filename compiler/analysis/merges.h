// How what partitions write at the same time can be made one.
#pragma once

#include "compiler/analysis/effects.h"
#include "compiler/ir/region.h"

namespace fal::ir {

/// The merge for a scalar or an object that a loop writes. `shared` holds all its accesses that may lie
/// outside the partition's own points, in the order of the text. Where no merge is right, `whyTurns` says so,
/// and the result is one that serves when partitions take turns.
Merge mergeFor(Var* var, const std::vector<Access>& shared, const Effects& effects, std::string& whyTurns);

/// The same variable's merge when partitions take turns.
Merge mergeInTurns(Merge merge);

/// Whether the driver must see the values from before the loop.
bool needsStart(const Merge& merge);

}  // namespace fal::ir
