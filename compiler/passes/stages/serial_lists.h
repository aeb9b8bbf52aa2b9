// The part of split-stages that serves a worker which walks whole neighbour lists by itself, as a CPU's does.
#pragma once

#include "compiler/ir/module.h"

namespace fal::ir {

/// Asks for the start of the list that a neighbour loop walks, or would walk at a `later` point of a sweep.
Block listPrefetches(const Stmt& list, bool later);

/// The same for all lists of its own point that the block of `loop` walks.
Block ownListPrefetches(const Block& block, const Stmt& loop);

/// A test without branches that fails only for points that have nothing to do, if it pays to sift a run of a
/// sweep's points with it before visiting them; or null.
Expr sieveFor(const Stmt& loop);

/// Ends each list of a sweep where its order rules out the rest, and asks for the lists of neighbours, and
/// unless it is `sifted` of later points, ahead of their use.
void walkSerially(Module& module, Stmt& loop, bool sifted);

}  // namespace fal::ir
