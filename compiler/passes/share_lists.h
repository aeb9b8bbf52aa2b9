// The part of split-stages that serves the GPU schedule: see kernels/gpu_rows.cl.
#pragma once

#include "compiler/ir/region.h"

namespace fal::ir {

/// Adds a function, in which a jump to the next item is a return of `onContinue`.
void addFunction(Stage& stage, std::string name, const Type& result, std::vector<Var*> parameters, Block body,
                 const Expr& onContinue = nullptr);

/// A statement that declares a local, as statements that assign it instead.
Block asAssignment(Module& module, Stmt declaring);

/// Adds the functions with which lanes combine their partial results, marks the appends that a work-group may
/// gather, and adds a second form of the body that stops at each neighbour list that lanes may share.
void shareAmongLanes(Module& module, Region& region, Stage& stage);

}  // namespace fal::ir
