// Loops in which each point offers its neighbours a value made from its own, as in shortest or widest paths.
#pragma once

#include "compiler/analysis/effects.h"

namespace fal::ir {

struct Offers {
  /// The point's own value of the field that it offers to.
  Expr key;
  UpdateOp order = UpdateOp::Min;
  std::vector<const Stmt*> updates;
  /// What must hold of the weights and the scalars for the offers to be monotone.
  Expr precondition;
};

/// The loop's offers, if a better key can only make them better and more of them. Otherwise says why not.
std::optional<Offers> monotoneOffers(const Stmt& loop, const Effects& effects, std::string& whyNot);

}  // namespace fal::ir
