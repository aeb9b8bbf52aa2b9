// Gives a graph's weights another type, by the rules that hold for weights in text.
#pragma once

#include "runtime/graph/topology.h"

namespace fal::rt {

Memory unitWeights(size_t count, ScalarType type);

/// A graph without weights gets 1 for each edge. Throws Error for NaN, for a value out of range, and for a
/// fraction if the type is an integer.
void convertWeights(Topology& graph, ScalarType type);

}  // namespace fal::rt
