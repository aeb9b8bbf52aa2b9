// One version of a graph, with every layout that has been derived from it.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "runtime/driver/graph_parts.h"
#include "runtime/driver/tiles.h"
#include "runtime/graph/topology.h"
#include "runtime/kernels/layout.h"
#include "runtime/partition/partitions.h"

namespace fal::rt {

class GraphData {
 public:
  struct TileBuffers {
    Tiles tiles;
    Buffer bounds;
    Buffer edges;
  };

  GraphData(Topology topology, Stats& stats);

  const Topology& topology() const { return topology_; }
  fal_shape shape() const;
  fal_shape shape(Partitions& partitions, int partition) const;
  /// A part in index order. Empty for those that only map slots.
  const Memory& part(GraphPart which);
  const Buffer& buffer(GraphPart which, Partitions& partitions, int partition);
  /// The tiles for summing over each point's in-neighbours, or over its out-neighbours.
  const TileBuffers& tiles(bool overInNeighbours, int shift, Partitions& partitions, int partition);
  /// The least and the greatest weight; both 1 if there is none.
  std::pair<double, double> weightRange();

 private:
  GraphPart canonical(GraphPart which) const;
  const Adjacency& in();
  const Memory& part(GraphPart which, Partitions& partitions, int partition);

  Topology topology_;
  Stats& stats_;
  int32_t maxOutDegree_ = 0;
  int32_t maxInDegree_ = 0;
  std::optional<Adjacency> in_;
  std::optional<HostArray<int64_t>> inEdges_;
  std::optional<HostArray<int32_t>> sources_;
  std::optional<std::pair<double, double>> weightRange_;
  Memory nothing_;
  std::map<std::pair<int, GraphPart>, Memory> inSlots_;
  std::map<std::pair<int, GraphPart>, Buffer> buffers_;
  std::map<std::tuple<int, GraphPart, int>, TileBuffers> tiles_;
};

}  // namespace fal::rt
