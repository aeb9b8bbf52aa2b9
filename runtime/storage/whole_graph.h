// A graph that one process holds whole, with the arrays that have been derived from it.
#pragma once

#include <optional>

#include "runtime/storage/graph_view.h"

namespace fal::rt {

int32_t maxDegree(const Adjacency& lists);

class WholeGraph final : public GraphArrays {
 public:
  WholeGraph(Topology topology, Stats& stats);

  const Topology& topology() const { return topology_; }
  fal_shape shape() const override;
  const Memory& part(GraphPart which) override;
  GraphView& view(Device& device);

 private:
  const Adjacency& lists(bool out);

  Topology topology_;
  Stats& stats_;
  int32_t maxDegree_;
  std::optional<Adjacency> in_;
  std::optional<HostArray<int64_t>> inEdges_;
  std::optional<HostArray<int32_t>> sources_;
  std::map<const Device*, GraphView> views_;
};

}  // namespace fal::rt
