// One version of a graph, with every layout that has been derived from it.
#pragma once

#include "runtime/driver/whole_graph.h"
#include "runtime/graph/slab.h"
#include "runtime/partition/distribution.h"
#include "runtime/partition/exchange_plan.h"

namespace fal::rt {

/// A rank keeps only its share until something needs the whole. All but `header` and `shape` are collectives.
class GraphData {
 public:
  /// Every rank has all of it.
  GraphData(Topology topology, Transport& transport, Stats& stats);
  GraphData(Slab slab, Transport& transport, Stats& stats);

  /// The points, flags and ids, without the lists.
  const Topology& header() const { return header_; }
  fal_shape shape() const { return shape_; }

  WholeGraph& whole();
  const Topology& topology() { return whole().topology(); }
  const Memory& part(GraphPart which) { return whole().part(which); }
  GraphView& view(Device& device) { return whole().view(device); }
  const std::shared_ptr<Distribution>& distribution(Partitions& partitions, const Deal& deal, Reach reach);
  /// The least and the greatest weight; both 1 if there is none.
  std::pair<double, double> weightRange();

 private:
  void keepWhole(Topology topology);
  SpreadGraph rows();

  Transport& transport_;
  Stats& stats_;
  Topology header_;
  fal_shape shape_{};
  std::optional<Slab> slab_;
  std::optional<WholeGraph> whole_;
  std::map<std::pair<const Deal*, Reach>, std::shared_ptr<Distribution>> distributions_;
  /// Those for the whole graph aside, a deal's distributions have the same owners.
  std::map<const Deal*, Owners> owners_;
  std::optional<std::pair<double, double>> weightRange_;
};

}  // namespace fal::rt
