// The arrays of a graph that code may ask for, in the order of fal_graph's fields.
#pragma once

#include "runtime/graph/topology.h"
#include "runtime/kernels/layout.h"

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
  OutEdges = 1U << 10U,
  EdgeRecords = 1U << 11U,
  EdgeList = 1U << 12U,
  Deleted = 1U << 13U,
};

/// The parts that go by index, and are the same in every partition.
constexpr unsigned ledgerParts = EdgeRecords | EdgeList | Deleted;

/// The shape of a graph that one partition holds.
inline fal_shape wholeShape(const Topology& header, int64_t edges, int32_t maxDegree) {
  return {edges, edges, header.points, header.points, 0, header.points, header.undirected ? 1 : 0, maxDegree,
          0,     0};
}

inline bool isOutPart(GraphPart which) { return which <= OutWeights; }

/// The bounds, ends or weights of either side's lists.
inline const Memory& partOf(const Adjacency& lists, GraphPart which) {
  if (which == OutBounds || which == InBounds) return lists.offsets.memory();
  return which == OutEnds || which == InEnds ? lists.ends.memory() : lists.weights;
}

}  // namespace fal::rt
