// `falc graph generate`.
#pragma once

#include <string>

#include "runtime/graph/topology.h"

namespace fal {

/// A simple graph of one of the shapes, with 2^scale points numbered from 0.
rt::Topology generateGraph(const std::string& shapeName, int scale, uint64_t seed, bool weighted,
                           bool shuffled);

}  // namespace fal
