// Proofs that a repeated loop need not visit every point.
#pragma once

#include "compiler/analysis/effects.h"
#include "compiler/ir/region.h"

namespace fal::ir {

/// A frontier, and the writes on which its set of candidates depends.
struct CandidateRule {
  Frontier frontier;
  /// A write to one of these at a point makes that point a candidate.
  std::vector<Field> watched;
  /// After a write to one of these, any point may be one.
  VarSet rescanned;
  /// So it may after a write to one of these fields by anything but an update like this one.
  std::vector<std::pair<Field, const Stmt*>> targets;
};

/// Whether the write cannot make an update that has failed succeed.
bool keepsFailing(const Stmt& update, const Stmt& write);

/// The rules that are right for a loop over points, best first. `varying` holds all that the loop
/// around it changes.
std::vector<CandidateRule> candidateRules(const Stmt& loop, const Effects& effects, const VarSet& varying);

}  // namespace fal::ir
