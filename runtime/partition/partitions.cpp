#include "runtime/partition/partitions.h"

#include <algorithm>

namespace fal::rt {

Partitions::Partitions(const std::vector<cl::Device>& devices, int threads, int count, bool shuffled,
                       Stats& stats)
    : count_(std::max(count, static_cast<int>(devices.size()))), shuffled_(shuffled) {
  for (const cl::Device& device : devices) devices_.emplace_back(device, threads, stats);
  stats.partitions = count_;
  stats.devices = static_cast<int>(devices.size());
}

const Slots& Partitions::slots(int partition, int32_t points) {
  auto found = slots_.find({partition, points});
  if (found == slots_.end())
    found =
        slots_.emplace(std::pair(partition, points), dealSlots(points, partition, count_, shuffled_)).first;
  return found->second;
}

}  // namespace fal::rt
