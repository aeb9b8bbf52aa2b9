// Which variables the rest of a program may read before it gives them a value.
#pragma once

#include "compiler/ir/walk.h"

namespace fal::ir {

/// A way into nested blocks: each block, and the statement of it that leads further in or is the goal.
using Trail = std::vector<std::pair<const Block*, size_t>>;

/// Those that are live just before the statement of `main` at the end of the trail, in the order of their
/// declarations.
std::vector<Var*> liveBefore(Module& module, const Trail& trail);

}  // namespace fal::ir
