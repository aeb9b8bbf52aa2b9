// Makes what the partitions wrote in a stage one again, as a region's plans say.
#pragma once

#include "runtime/driver/placement.h"

namespace fal::rt {

/// All its calls are collectives.
class Exchanges {
 public:
  /// Each partition's scalars, as `putScalars` wrote them.
  using Scalars = std::function<const char*(int partition)>;
  /// A collection that needs more room.
  struct Shortage {
    int binding = -1;
    int64_t items = 0;
  };
  static constexpr int everyone = -1;

  Exchanges(const RegionCall& call, Placement& placement, Stats& stats);

  /// Brings the mirrors that the region uses up to date.
  void beginRegion();
  void endRegion();

  /// The most that any plan's scalars take.
  size_t scalarBytes() const { return scalarBytes_; }
  void putScalars(const ExchangePlan& plan, int local, char* to) const;

  /// `writer` is the partition whose turn it is, or `everyone`.
  void beginStage(const ExchangePlan& plan, int writer);
  Shortage endStage(const ExchangePlan& plan, int writer, const Scalars& scalars);
  /// The two halves of `endStage` for an overlapped stage. `meanwhile` runs in another thread while the
  /// messages travel.
  void broadcast(const ExchangePlan& plan, const std::function<void()>& meanwhile = nullptr);
  void mergeScalars(const ExchangePlan& plan, int writer, const Scalars& scalars);
  /// Lists the slots that have changed since the last call, and gives for each partition whether there are
  /// any.
  std::vector<bool> fillInboxes(const ExchangePlan& plan);

 private:
  bool writes(int local, int writer) const { return writer == everyone || writer == deal_.first + local; }
  std::vector<RowSet>* touched(const ExchangePlan& plan, int binding);
  void deliver(Post& post);
  Shortage mergeReplicas(const ExchangePlan& plan, int writer);
  void reduce(const ExchangePlan& plan, int writer);

  const RegionCall& call_;
  Placement& placement_;
  const Deal& deal_;
  Stats& stats_;
  size_t scalarBytes_ = 0;
  std::map<const Merge*, Draft> scalarDrafts_;
  /// By the graph's binding and the partition.
  std::map<int, std::vector<RowSet>> touched_;
};

}  // namespace fal::rt
