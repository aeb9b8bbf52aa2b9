// What one partition holds of a graph.
#pragma once

#include <optional>

#include "runtime/partition/layout.h"
#include "runtime/storage/graph_view.h"

namespace fal::rt {

/// A partition's own points with their edges, in slots.
class Share final : public GraphArrays {
 public:
  /// `slotOfIndex` is working space with room for each point.
  Share(const ShareSource& source, const HostArray<int32_t>& slotOfIndex, Stats& stats);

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
