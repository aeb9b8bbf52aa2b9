// A graph to which points and edges are added, and from which they are deleted.
#pragma once

#include <array>
#include <optional>

#include "runtime/change/edge_ledger.h"

namespace fal::rt {

/// Counts and records change at once. The lists catch up, a batch at a time, when they are next asked for.
/// Callers check that the points and edges they name are living.
class ChangingGraph {
 public:
  ChangingGraph(const Topology& graph, ArrayWatcher& watcher);
  ChangingGraph(ChangingGraph& other, ArrayWatcher& watcher);
  /// From what `packed` and `save` gave.
  ChangingGraph(const Topology& packed, ByteReader& saved, ArrayWatcher& watcher);

  /// The points, flags and ids; `deleted()` has the holes.
  const Topology& header();
  fal_shape shape() const;
  /// Rises with each change.
  uint64_t version() const { return version_; }

  /// Gives the edge, and its twin or else NONE. The weight lies in the first bytes of its word.
  std::array<int64_t, 2> addEdge(int32_t source, int32_t target, uint64_t weight);
  void deleteEdge(int64_t edge);
  int32_t addPoint();
  void deletePoint(int32_t point);

  const GappedLists& lists(bool out);
  EdgeLedger& ledger() { return ledger_; }
  /// A flag for each point; without memory until one is deleted.
  const HostArray<bool>& deleted() const { return deleted_; }
  /// Is widened by each edge that is added.
  std::optional<std::pair<double, double>> weightRange;

  /// The graph as it is now, without gaps.
  Topology packed();
  /// Appends what that leaves out: the numbers of the edges.
  void save(std::string& bytes);

 private:
  void catchUp();
  int64_t addArc(int32_t source, int32_t target, uint64_t weight);
  void removeArc(int64_t edge);

  ArrayWatcher& watcher_;
  Topology header_;
  /// How many points `header_.ids` knows.
  int32_t named_;
  GappedLists out_;
  /// Of a directed graph, from when they are first needed.
  std::optional<GappedLists> in_;
  EdgeLedger ledger_;
  HostArray<bool> deleted_;
  ListChanges pending_;
  uint64_t version_ = 0;
};

}  // namespace fal::rt
