// The devices and ranks of a run, and the partitions that are dealt to them.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "runtime/base/stats.h"
#include "runtime/comm/transport.h"
#include "runtime/device/device.h"
#include "runtime/partition/partition_options.h"

namespace fal::rt {

/// Partitions, numbered by rank and then by device.
struct Deal {
  Transport* transport = nullptr;
  int perDevice = 1;
  std::vector<int> rankOf;
  /// The first of this rank's partitions, and the device of each of them.
  int first = 0;
  std::vector<Device*> devices;

  int count() const { return static_cast<int>(rankOf.size()); }
  int localCount() const { return static_cast<int>(devices.size()); }
  bool isLocal(int partition) const { return partition >= first && partition < first + localCount(); }
};

class Partitions {
 public:
  Partitions(const std::vector<cl::Device>& devices, DeviceOptions deviceOptions, PartitionOptions options,
             Transport& transport);

  Transport& transport() const { return transport_; }
  const PartitionOptions& options() const { return options_; }
  /// Those of this rank.
  std::deque<Device>& devices() { return devices_; }
  /// Of all ranks.
  int deviceCount() const { return static_cast<int>(rankOfDevice_.size()); }
  /// The least memory that any of them had at the start.
  size_t tightestLimit() const { return tightestLimit_; }

  /// The fewest partitions for each device that the options allow.
  int leastPerDevice() const { return (options_.count + deviceCount() - 1) / deviceCount(); }
  /// To all devices of all ranks or, in a run with one rank, to the one device numbered `only`.
  const Deal& deal(int perDevice, int only = -1);
  /// Whether the deal's one partition can use the host's arrays as they are.
  bool isDirect(const Deal& deal) const { return deal.count() == 1 && !options_.shuffleSlots; }
  /// Each partition's share of a graph that needs about this many bytes; they sum to 1. A collective.
  std::vector<double> shares(const Deal& deal, double bytes);

 private:
  Transport& transport_;
  PartitionOptions options_;
  std::deque<Device> devices_;
  std::vector<int> rankOfDevice_;
  size_t tightestLimit_;
  std::vector<double> speeds_;
  std::map<std::pair<int, int>, Deal> deals_;
};

/// Shares in proportion to `speeds`, but that none is above its `most` if all can keep to theirs.
std::vector<double> sharesBy(const std::vector<double>& speeds, const std::vector<double>& most);

}  // namespace fal::rt
