// When a frontier's points may be found from their neighbours instead.
#pragma once

#include "compiler/analysis/effects.h"
#include "compiler/ir/region.h"

namespace fal::ir {

/// A condition on the neighbour alone without which the body of `inner` has no effect on it, given that no
/// candidate's key beats `best`. Null, with the reason, if pulling is wrong or could never stop early.
Expr openCondition(const Frontier& frontier, const Stmt& inner, const Effects& effects, Var* best,
                   std::string& whyNot);

}  // namespace fal::ir
