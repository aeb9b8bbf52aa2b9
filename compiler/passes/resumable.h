// Code that stops and goes on, as a step does at a stage and a GPU's lane at a list.
#pragma once

#include "compiler/ir/stmt.h"

namespace fal::ir {

/// The block, returning the number of each RunStage that it meets, and going on after the one that `after`
/// names. Its locals do not outlive the run of plain statements that declares them.
Block resumable(Block block, Var* after);

}  // namespace fal::ir
