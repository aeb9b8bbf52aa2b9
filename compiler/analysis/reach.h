// How far from its own points a partition must see.
#pragma once

#include "compiler/analysis/effects.h"
#include "compiler/ir/region.h"

namespace fal::ir {

/// What a region's code asks of one graph.
struct GraphUse {
  Reach reach = Reach::Neighbours;
  /// Why it is more than that.
  std::string reason;
  /// How many pieces of code walk or count each side's lists.
  int outUses = 0;
  int inUses = 0;
};

using GraphUses = std::map<const Var*, GraphUse>;

/// Where an access to a point property lies in the layout of that property's graph: Own, Neighbour or
/// Anywhere.
Where placeInLayout(const Access& access, const Stmt& loop);

void noteStage(const Stage& stage, const Stmt& loop, const Effects& effects, GraphUses& uses);
/// Gives the point properties whose elements the step reads.
VarSet noteStep(const Block& step, GraphUses& uses);

/// The loop over neighbours of a stage in which each edge can be followed by itself, at the owner of the
/// point that it leads to; or null.
const Stmt* separableEdges(const Stmt& loop, const Effects& effects);

}  // namespace fal::ir
