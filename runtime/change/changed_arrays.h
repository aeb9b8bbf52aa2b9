// A changing graph as devices see it. Their copies get only what has changed.
#pragma once

#include "runtime/change/changing_graph.h"
#include "runtime/storage/graph_view.h"

namespace fal::rt {

class ChangedArrays final : public GraphArrays, private ArrayWatcher {
 public:
  /// `originals` are what a ChangingGraph is made from.
  template <class... Originals>
  explicit ChangedArrays(Stats& stats, Originals&... originals)
      : stats_(stats), graph_(originals..., *this) {}

  ChangingGraph& graph() { return graph_; }
  fal_shape shape() const override { return graph_.shape(); }
  const Memory& part(GraphPart which) override;
  GraphView& view(Device& device);

 private:
  void willMove() override;
  void wrote(const Memory& memory, size_t first, size_t bytes) override;

  Stats& stats_;
  ChangingGraph graph_;
  std::map<const Device*, GraphView> views_;
  /// Whether some view's device has memory of its own, and what those devices have yet to get.
  bool copied_ = false;
  std::map<const Memory*, std::vector<DeviceArray::Range>> unsent_;
  uint64_t viewedVersion_ = 0;
  bool hasInEdges_ = false;
};

}  // namespace fal::rt
