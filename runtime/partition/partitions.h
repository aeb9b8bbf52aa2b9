// The partitions of a run, each on a device.
#pragma once

#include <deque>
#include <map>

#include "runtime/device/device.h"
#include "runtime/partition/slots.h"

namespace fal::rt {

class Partitions {
 public:
  /// Deals at least `count` partitions to the devices, so that each has one.
  Partitions(const std::vector<cl::Device>& devices, int threads, int count, bool shuffled, Stats& stats);

  int count() const { return count_; }
  /// Whether slots are indices, so that the one partition can use the host's arrays as they are.
  bool direct() const { return count_ == 1 && !shuffled_; }
  Device& device(int partition) { return devices_[partition % devices_.size()]; }
  const Slots& slots(int partition, int32_t points);

 private:
  std::deque<Device> devices_;
  int count_;
  bool shuffled_;
  std::map<std::pair<int, int32_t>, Slots> slots_;
};

}  // namespace fal::rt
