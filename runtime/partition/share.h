// What one partition holds of a graph.
#pragma once

#include <optional>

#include "runtime/driver/graph_view.h"
#include "runtime/partition/owners.h"

namespace fal::rt {

/// The points that two partitions have in common, in an order that both know: that of their indices.
struct Link {
  int partition = 0;
  /// The run of slots that mirror the other's points.
  int32_t firstMirror = 0;
  int32_t mirrors = 0;
  /// The own points that the other mirrors: these slots, or without them the whole boundary.
  int32_t shared = 0;
  std::vector<int32_t> sharedSlots;

  const int32_t* places() const { return sharedSlots.empty() ? nullptr : sharedSlots.data(); }
};

/// Slots hold the interior, then the boundary, which others mirror, then the mirrors of each partition in
/// turn. So all that an exchange touches lies together.
struct Layout {
  fal_shape shape{};
  int32_t firstBoundary = 0;
  std::vector<Link> links;
  /// Empty if slots are indices.
  HostArray<int32_t> indexOfSlot;

  int32_t ownEnd() const { return shape.first + shape.owned; }
  int32_t boundary() const { return ownEnd() - firstBoundary; }
  /// The first slot that an exchange can change.
  int32_t firstExchanged() const { return indexOfSlot.data() != nullptr ? firstBoundary : 0; }
  int32_t indexOf(int32_t slot) const { return indexOfSlot.data() != nullptr ? indexOfSlot[slot] : slot; }
};

/// The layout of a partition that holds the whole graph, and owns a run of it.
Layout replicaLayout(fal_shape whole, const Owners& ranges, int partition);

/// A partition's own points with their edges, in slots.
class Share final : public GraphArrays {
 public:
  struct Source {
    fal_shape whole;
    const Topology& header;
    const Owners& owners;
    int partition;
    int partitions;
    /// The own points' rows and, of a directed graph, the parts of all rows that lead to them.
    const Rows& out;
    const Rows* in;
    bool mirrorsAll;
    bool shuffled;
  };

  /// `slotOfIndex` is working space with room for each point.
  Share(const Source& source, const HostArray<int32_t>& slotOfIndex, Stats& stats);

  const Layout& layout() const { return layout_; }
  RowBlock rows() const { return {&out_.out, layout_.shape.owned, layout_.indexOfSlot.data(), 0}; }

  fal_shape shape() const override { return layout_.shape; }
  const Memory& part(GraphPart which) override;
  const Memory& inbound(GraphPart which) override;
  void dropInbound(bool out) override { inbound_[sideOf(out)].reset(); }

 private:
  /// Takes the slots of the boundary in the order of their indices.
  void findShared(const std::vector<int32_t>& boundary, bool mirrorsAll);
  int sideOf(bool out) const { return out || layout_.shape.undirected != 0 ? 1 : 0; }

  Layout layout_;
  Stats& stats_;
  /// Graphs of slots, whose lists are the own points' out-edges and in-edges.
  Topology out_;
  Topology in_;
  std::optional<Adjacency> inbound_[2];
  HostArray<int32_t> slotsByIndex_;
};

}  // namespace fal::rt
