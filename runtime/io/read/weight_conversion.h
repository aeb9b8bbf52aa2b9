// Gives a graph's weights another type, by the rules that hold for weights in text.
#pragma once

#include "runtime/graph/topology.h"

namespace fal::rt {

Memory unitWeights(size_t count, ScalarType type);

/// Throws Error for NaN, for a value out of range, and for a fraction if `type` is an integer.
void convertWeights(const void* from, ScalarType old, size_t count, void* to, ScalarType type);
/// The same for a whole graph. One without weights gets 1 for each edge.
void convertWeights(Topology& graph, ScalarType type);

}  // namespace fal::rt
