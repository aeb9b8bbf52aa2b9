#include "runtime/storage/tiles.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace fal::rt {

TunedParameter tileParameter() { return {"cpu.tile_kib", {512, 256, 128, 64, 32}}; }

int tileShift(int32_t points, size_t sumBytes, int workers, size_t cacheBytes) {
  constexpr int32_t mostBlocks = 2048;
  int shift = 16;
  while (shift > 10 && (points >> (shift - 1)) < mostBlocks &&
         ((sumBytes << shift) > cacheBytes || (points >> shift) < 8 * workers))
    --shift;
  return shift;
}

Tiles makeTiles(int32_t points, const int64_t* bounds, int gaps, const int32_t* ends, int shift) {
  const int64_t blocks = ((int64_t{points} - 1) >> shift) + 1;
  const uint32_t offsetMask = (1U << shift) - 1;
  const auto blockEnd = [&](int64_t block) { return std::min<int64_t>((block + 1) << shift, points); };
  const bool parallel = points > 1 << 15;

  std::vector<int64_t> rowBegins(blocks + 1);
#pragma omp parallel for if (parallel)
  for (int64_t block = 0; block < blocks; ++block)
    for (int64_t p = block << shift; p < blockEnd(block); ++p)
      rowBegins[block + 1] += bounds[(p << gaps) + 1] - bounds[p << gaps];
  std::partial_sum(rowBegins.begin(), rowBegins.end(), rowBegins.begin());

  Tiles tiles{HostArray<int64_t>(blocks * blocks + 1), HostArray<uint32_t>(rowBegins.back())};
  tiles.bounds[blocks * blocks] = rowBegins.back();
  uint32_t* edges = tiles.edges.data();
  // Among scattered stores a core loses track of its streams.
  constexpr int readAhead = 768;
  constexpr int writeAhead = 32;
  // A row of tiles is counted and filled in one go, while its lists are in the cache.
#pragma omp parallel for schedule(dynamic) if (parallel)
  for (int64_t block = 0; block < blocks; ++block) {
    std::vector<int64_t> places(blocks);
    const int64_t last = blockEnd(block);
    for (int64_t p = block << shift; p < last; ++p)
      for (int64_t arc = bounds[p << gaps], end = bounds[(p << gaps) + 1]; arc < end; ++arc) {
        __builtin_prefetch(ends + arc + readAhead);
        ++places[ends[arc] >> shift];
      }
    std::exclusive_scan(places.begin(), places.end(), places.begin(), rowBegins[block]);
    std::copy(places.begin(), places.end(), &tiles.bounds[block * blocks]);
    for (int64_t p = block << shift; p < last; ++p)
      for (int64_t arc = bounds[p << gaps], end = bounds[(p << gaps) + 1]; arc < end; ++arc) {
        __builtin_prefetch(ends + arc + readAhead);
        uint32_t* place = edges + places[ends[arc] >> shift]++;
        __builtin_prefetch(place + writeAhead, 1);
        *place = (ends[arc] & offsetMask) << 16U | (p & offsetMask);
      }
  }
  return tiles;
}

}  // namespace fal::rt
