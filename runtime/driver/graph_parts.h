// The arrays of a graph that code may ask for, in the order of fal_graph's fields.
#pragma once

#include "runtime/graph/topology.h"

namespace fal::rt {

enum GraphPart : unsigned {
  OutBounds = 1U << 0U,
  OutEnds = 1U << 1U,
  OutWeights = 1U << 2U,
  InBounds = 1U << 3U,
  InEnds = 1U << 4U,
  InWeights = 1U << 5U,
  InEdges = 1U << 6U,
  Sources = 1U << 7U,
  Indices = 1U << 8U,
  SlotsOfIndices = 1U << 9U,
};

inline bool isOutPart(GraphPart which) { return which <= OutWeights; }

/// The bounds, ends or weights of either side's lists.
inline const Memory& partOf(const Adjacency& lists, GraphPart which) {
  if (which == OutBounds || which == InBounds) return lists.offsets.memory();
  return which == OutEnds || which == InEnds ? lists.ends.memory() : lists.weights;
}

}  // namespace fal::rt
