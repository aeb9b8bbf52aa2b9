// The part of split-stages that serves a worker which walks whole neighbour lists by itself, as a CPU's does.
#pragma once

#include "compiler/ir/module.h"

namespace fal::ir {

/// Asks for the start of the list that a neighbour loop walks, or would walk at a `later` point of a sweep.
Block listPrefetches(const Stmt& list, bool later);

/// Ends each list of a sweep where its order rules out the rest, and asks for the lists of later points and
/// of neighbours ahead of their use.
void walkSerially(Module& module, Stmt& loop);

}  // namespace fal::ir
