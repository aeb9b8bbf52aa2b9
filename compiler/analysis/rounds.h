// Whether a loop of a step does more than repeat a stage while that changes something.
#pragma once

#include <functional>
#include <map>

#include "compiler/analysis/effects.h"
#include "compiler/ir/region.h"

namespace fal::ir {

/// The constants that scalars are known to hold.
using Flags = std::map<const Var*, Expr>;

/// Follows the scalar code of a repeated loop from one round that changed something to the next.
class RoundCheck {
 public:
  using StmtTest = std::function<bool(const Stmt&)>;

  RoundCheck(const Stmt& loop, const Stage& stage, const Effects& effects);

  /// What must hold before the loop for its counters never to stop it short of the fixed point.
  Expr precondition = boolean(true);
  /// The counters, and copies of them.
  std::map<const Var*, Var*> counters;

  bool readsCounters() const;
  /// Whether the loop surely goes on, given the flags that a change sets.
  bool goesOn(Flags flags, const StmtTest& harmless) const { return passes(round_, flags, harmless); }

 private:
  void removeCounters();
  Expr whileCounting(const Expr& expr);
  bool passes(const Block& block, Flags& flags, const StmtTest& harmless) const;

  const Stage& stage_;
  const Effects& effects_;
  VarSet written_;
  Block round_;
};

}  // namespace fal::ir
