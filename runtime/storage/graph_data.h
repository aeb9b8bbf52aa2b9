// A graph, with every layout that has been derived from it.
#pragma once

#include "runtime/change/changed_arrays.h"
#include "runtime/io/read/slab.h"
#include "runtime/partition/distribution.h"
#include "runtime/partition/exchange_plan.h"
#include "runtime/storage/graph_origin.h"
#include "runtime/storage/whole_graph.h"

namespace fal::rt {

/// A rank keeps only its share until something needs the whole, as a change does. All but `header`, `shape`
/// and `changing` are collectives.
class GraphData {
 public:
  /// Every rank has all of it.
  GraphData(Topology topology, Transport& transport, Stats& stats);
  GraphData(Slab slab, Transport& transport, Stats& stats);

  /// A copy that can be changed.
  static std::shared_ptr<GraphData> changeable(GraphData& original);

  /// Null unless it is such a copy.
  ChangingGraph* changing() { return changed_ ? &changed_->graph() : nullptr; }
  /// The points, flags and ids, without the lists.
  const Topology& header() const { return changed_ ? changed_->graph().header() : header_; }
  fal_shape shape() const { return changed_ ? changed_->shape() : shape_; }

  /// Without gaps, so the arcs of a changing graph are not its edges.
  const Topology& topology() { return whole().topology(); }
  const Memory& part(GraphPart which);
  GraphView& view(Device& device) { return changed_ ? changed_->view(device) : whole().view(device); }
  const std::shared_ptr<Distribution>& distribution(Partitions& partitions, const Deal& deal, Reach reach);
  /// No weight lies outside it; both are 1 if there is none.
  std::pair<double, double> weightRange();

  /// Appends all of it, for a checkpoint.
  void save(std::string& bytes);
  static std::shared_ptr<GraphData> restored(ByteReader& bytes, Transport& transport, Stats& stats);
  std::optional<GraphOrigin> origin;

 private:
  struct Ownership {
    std::shared_ptr<const Owners> owners;
    /// The points and edges that the graph had when they were chosen.
    int64_t size = 0;
  };

  GraphData(Transport& transport, Stats& stats) : transport_(transport), stats_(stats) {}
  WholeGraph& whole();
  void keepWhole(Topology topology);
  void dropOutdated();
  SpreadGraph rows();
  const Owners& ownersFor(Partitions& partitions, const Deal& deal, bool byRange);

  Transport& transport_;
  Stats& stats_;
  Memory nothing_;
  std::unique_ptr<ChangedArrays> changed_;
  // With `changed_`, the rest is of this version of it.
  uint64_t version_ = 0;
  Topology header_;
  fal_shape shape_{};
  std::optional<Slab> slab_;
  std::optional<WholeGraph> whole_;
  std::map<std::pair<const Deal*, Reach>, std::shared_ptr<Distribution>> distributions_;
  /// By the deal, and whether they must be ranges, as for partitions that hold the whole graph.
  std::map<std::pair<const Deal*, bool>, Ownership> owners_;
  std::optional<std::pair<double, double>> weightRange_;
};

}  // namespace fal::rt
