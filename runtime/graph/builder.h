// Turns edges in any order into adjacency arrays.
#pragma once

#include <functional>

#include "runtime/graph/topology.h"

namespace fal::rt {

/// Some edges, between point indices.
struct EdgeBlock {
  HostArray<uint32_t> sources;
  HostArray<uint32_t> targets;
  Memory weights;
};

EdgeBlock blockFor(size_t edges, size_t weightSize);
/// How many edges to put in each block: few enough for the cache, unless that makes too many blocks.
size_t edgesPerBlock(size_t edges);

/// Each edge is followed by its reverse, so that parallel edges come in one order at both ends.
EdgeBlock withReverses(const EdgeBlock& block, size_t weightSize);

/// Groups the edges by source; those of one source keep their order. `block` is called once for each index,
/// from any thread. The blocks are given back to the system while the result grows.
Adjacency groupBySource(int32_t points, size_t weightSize, size_t blocks,
                        const std::function<EdgeBlock(size_t)>& block);

/// Puts each point's neighbours in ascending order. Parallel edges keep theirs.
void sortNeighbours(Adjacency& adjacency, size_t weightSize);

/// Both steps, for `count` edges. `fill(first, block)` fills a block of some of them, from number `first` on.
Adjacency sortedLists(int32_t points, size_t weightSize, size_t count,
                      const std::function<void(size_t, EdgeBlock&)>& fill);

}  // namespace fal::rt
