// METIS, which is loaded when it is first needed, so that programs run where it is not installed.
#pragma once

#include <vector>

#include "runtime/graph/topology.h"

namespace fal::rt {

bool hasMetis();
/// Whether its numbers are wide enough for such a graph.
bool metisCanTake(int32_t points, int64_t edges);
/// A part for each point, with each part's share of the work. Throws Error if METIS is missing or fails.
HostArray<int32_t> metisParts(Topology graph, const std::vector<double>& shares);

}  // namespace fal::rt
