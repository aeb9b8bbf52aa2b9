// One run of a region, laid out on the partitions of this rank: each one's arrays and its launcher.
#pragma once

#include <deque>
#include <tuple>

#include "runtime/driver/scratch.h"
#include "runtime/partition/replica.h"
#include "runtime/partition/spread.h"

namespace fal::rt {

/// By kernel, deal and partition.
using ScratchPool = std::map<std::tuple<std::string, const Deal*, int>, Scratch>;

class Placement {
 public:
  /// What the partitions ask of the devices, each as a part of what the tightest device has.
  struct Demand {
    /// All of a device's partitions together, and the largest alone.
    double together = 0;
    double alone = 0;
    /// The largest array, against the largest buffer.
    double array = 0;
    size_t aloneBytes = 0;
    size_t limit = 0;
  };

  /// `room` gives, for each binding, how many items it must hold. A collective.
  Placement(const RegionCall& call, const std::vector<int64_t>& room, Partitions& partitions,
            const Deal& deal, ScratchPool& scratch);

  const Deal& deal() const { return deal_; }
  bool direct() const { return direct_; }
  Launcher& launcher(int local) { return launchers_[local]; }
  /// Of this rank's devices.
  Demand demand() const;
  /// Leaves the largest arrays in the host's memory until the others fit, those that are only read first.
  /// Gives how many bytes stay there.
  size_t leaveExcessOnHost();
  /// Puts all arrays on their devices. Throws DeviceFull if one has less room than it said.
  void load();

  // By binding. Where it is direct there are no distributions or spreads.
  const Distribution* distribution(int binding) const { return bound_[binding].distribution.get(); }
  Spread* spread(int binding) const { return bound_[binding].spread; }
  Replica& replica(int binding) { return *bound_[binding].replica; }
  DeviceArray& inbox(int graphBinding, int local) { return bound_[graphBinding].inboxes[local]; }

  /// Makes a run of the partition's slots its own points, as far as its kernel knows.
  void sweepOnly(int graphBinding, int local, int32_t first, int32_t last);

  /// Remembers all that the region may write.
  void takeSnapshot();
  void restoreSnapshot();

 private:
  struct Bound {
    std::shared_ptr<Distribution> distribution;
    Spread* spread = nullptr;
    std::unique_ptr<Replica> replica;
    size_t usedBytes = 0;
    /// Of a graph, for each partition.
    std::vector<size_t> shapeArguments;
    std::deque<DeviceArray> inboxes;
  };

  GraphView& viewOf(int graphBinding, int local);
  void bindGraph(int number, int local, std::vector<KernelArgument>& arguments);
  DeviceArray& addInbox(int graphBinding, int local);

  const RegionCall& call_;
  const Deal& deal_;
  bool direct_;
  std::deque<Bound> bound_;
  std::deque<Launcher> launchers_;
  /// All but the launchers' own.
  std::vector<DeviceArray*> arrays_;
  std::vector<std::pair<DeviceArray*, std::unique_ptr<DeviceArray>>> snapshot_;
};

}  // namespace fal::rt
