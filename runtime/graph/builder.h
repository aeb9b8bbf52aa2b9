// Turns edges in any order into adjacency arrays.
#pragma once

#include <functional>

#include "runtime/graph/topology.h"

namespace fal::rt {

/// Some edges, between point indices. Around 100,000 suit the cache.
struct EdgeBlock {
  HostArray<uint32_t> sources;
  HostArray<uint32_t> targets;
  Memory weights;
};

/// Each edge is followed by its reverse, so that parallel edges come in one order at both ends.
EdgeBlock withReverses(const EdgeBlock& block, size_t weightSize);

/// Groups the edges by source; those of one source keep their order. `block` is called once for each index,
/// from any thread. The blocks are given back to the system while the result grows.
Adjacency groupBySource(int32_t points, size_t weightSize, size_t blocks,
                        const std::function<EdgeBlock(size_t)>& block);

/// Puts each point's neighbours in ascending order. Parallel edges keep theirs.
void sortNeighbours(Adjacency& adjacency, size_t weightSize);

}  // namespace fal::rt
