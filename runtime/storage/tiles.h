// A graph's edges in square tiles, for kernels/tiles.cl.
#pragma once

#include <cstdint>

#include "runtime/base/memory.h"
#include "runtime/tune/parameter.h"

namespace fal::rt {

/// Tile (f, t) holds the edges from block f to block t, in the order of their sources, and begins at
/// `bounds[f * blocks + t]`. An edge is its target's offset in the high half and its source's in the low.
struct Tiles {
  HostArray<int64_t> bounds;
  HostArray<uint32_t> edges;
};

/// The log of the points in a block: few enough for its sums to stay in a core's cache and for each worker to
/// get several blocks, and enough for the table of tiles to stay small.
int tileShift(int32_t points, size_t sumBytes, int workers, size_t cacheBytes);
/// That room in the cache, in KiB.
TunedParameter tileParameter();

/// Tiles the lists that run from `bounds[p << gaps]` up to the next bound in `ends`.
Tiles makeTiles(int32_t points, const int64_t* bounds, int gaps, const int32_t* ends, int shift);

}  // namespace fal::rt
