// The devices and ranks of a run.
#pragma once

#include <deque>

#include "runtime/comm/transport.h"
#include "runtime/device/device.h"

namespace fal::rt {

class Partitions {
 public:
  Partitions(const std::vector<cl::Device>& devices, const DeviceOptions& options, Transport& transport)
      : transport_(transport) {
    for (const cl::Device& device : devices) devices_.emplace_back(device, options);
  }

  Transport& transport() const { return transport_; }
  /// Those of this rank.
  std::deque<Device>& devices() { return devices_; }

 private:
  Transport& transport_;
  std::deque<Device> devices_;
};

}  // namespace fal::rt
