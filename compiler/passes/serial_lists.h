// The part of split-stages that serves a worker which walks whole neighbour lists by itself, as a CPU's does.
#pragma once

#include "compiler/ir/module.h"

namespace fal::ir {

/// Ends each list where its order rules out the rest, and asks for the lists that lie beyond it ahead of
/// their use.
void walkSerially(Module& module, Block& body);

}  // namespace fal::ir
