// The arrays of a graph that code may ask for, in the order of fal_graph's fields.
#pragma once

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

constexpr unsigned graphPartCount = 10;

}  // namespace fal::rt
