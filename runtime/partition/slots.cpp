#include "runtime/partition/slots.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

namespace fal::rt {

Slots dealSlots(int32_t points, int partition, int partitions, bool shuffled) {
  const int64_t first = int64_t{points} * partition / partitions;
  const int64_t last = int64_t{points} * (partition + 1) / partitions;
  Slots slots{static_cast<int32_t>(last - first), HostArray<int32_t>(points), HostArray<int32_t>(points)};
  HostArray<int32_t>& indices = slots.indexOfSlot;
  std::iota(indices.begin(), indices.end(), 0);
  std::rotate(indices.begin(), indices.begin() + first, indices.begin() + last);
  if (shuffled) {
    std::mt19937 random(partition);
    std::shuffle(indices.begin(), indices.begin() + slots.owned, random);
    std::shuffle(indices.begin() + slots.owned, indices.end(), random);
  }
  for (int32_t slot = 0; slot < points; ++slot) slots.slotOfIndex[indices[slot]] = slot;
  return slots;
}

void gatherRows(void* to, const void* from, const HostArray<int32_t>& rows, size_t rowBytes) {
  for (size_t i = 0; i < rows.size(); ++i)
    std::memcpy(static_cast<char*>(to) + i * rowBytes, static_cast<const char*>(from) + rows[i] * rowBytes,
                rowBytes);
}

}  // namespace fal::rt
