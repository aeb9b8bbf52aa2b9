// Where a partition keeps each point.
#pragma once

#include <cstdint>

#include "runtime/base/memory.h"

namespace fal::rt {

/// A partition's own points come first; it mirrors all others.
struct Slots {
  int32_t owned = 0;
  HostArray<int32_t> indexOfSlot;
  HostArray<int32_t> slotOfIndex;
};

/// Deals `points` out in ranges of indices. The result depends on nothing else, so graphs that share their
/// points share their slots. `shuffled` is a test: it shows up code that takes a slot for an index.
Slots dealSlots(int32_t points, int partition, int partitions, bool shuffled);

/// Sets row i of `to` to row `rows[i]` of `from`.
void gatherRows(void* to, const void* from, const HostArray<int32_t>& rows, size_t rowBytes);

}  // namespace fal::rt
