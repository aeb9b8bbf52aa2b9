// One version of a graph, with every layout that has been derived from it.
#pragma once

#include <map>
#include <optional>

#include "runtime/driver/graph_view.h"

namespace fal::rt {

class GraphData final : public GraphArrays {
 public:
  GraphData(Topology topology, Stats& stats);

  const Topology& topology() const { return topology_; }
  fal_shape shape() const override;
  const Memory& part(GraphPart which) override;
  const Adjacency& inbound(bool out) override;
  GraphView& view(Device& device);
  /// The least and the greatest weight; both 1 if there is none.
  std::pair<double, double> weightRange();

 private:
  Topology topology_;
  Stats& stats_;
  int32_t maxOutDegree_ = 0;
  int32_t maxInDegree_ = 0;
  std::optional<Adjacency> in_;
  std::optional<HostArray<int64_t>> inEdges_;
  std::optional<HostArray<int32_t>> sources_;
  std::optional<std::pair<double, double>> weightRange_;
  Memory nothing_;
  std::map<const Device*, GraphView> views_;
};

}  // namespace fal::rt
