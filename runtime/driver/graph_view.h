// A graph as the kernels of one partition see it.
#pragma once

#include <map>
#include <memory>

#include "runtime/base/stats.h"
#include "runtime/device/device.h"
#include "runtime/driver/graph_parts.h"
#include "runtime/driver/tiles.h"
#include "runtime/graph/topology.h"
#include "runtime/kernels/layout.h"

namespace fal::rt {

/// Where a view's arrays come from. Each is made when it is first asked for.
class GraphArrays {
 public:
  virtual ~GraphArrays() = default;
  virtual fal_shape shape() const = 0;
  /// The lists of the partition's own points are complete. Without memory where slots are indices.
  virtual const Memory& part(GraphPart which) = 0;
  /// The out-edges, or the in-edges, of every slot, as far as they lead to the partition's own points.
  virtual const Adjacency& inbound(bool out) = 0;
  /// Says that `inbound` was needed only for a moment.
  virtual void dropInbound(bool /*out*/) {}
};

class GraphView {
 public:
  struct TileArrays {
    TileArrays(Device& device, Tiles made);

    Tiles tiles;
    DeviceArray bounds;
    DeviceArray edges;
  };

  GraphView(Device& device, GraphArrays& arrays, Stats& stats)
      : device_(device), arrays_(arrays), stats_(stats) {}

  fal_shape shape() const { return arrays_.shape(); }
  DeviceArray& part(GraphPart which) { return shared(arrays_.part(which)); }
  /// The bounds, ends or weights of GraphArrays::inbound.
  DeviceArray& inboundPart(GraphPart which);
  /// The tiles for summing over each point's in-neighbours, or over its out-neighbours.
  TileArrays& tiles(bool overInNeighbours, int shift);

 private:
  DeviceArray& shared(const Memory& memory);

  Device& device_;
  GraphArrays& arrays_;
  Stats& stats_;
  std::map<const Memory*, std::unique_ptr<DeviceArray>> shared_;
  std::map<std::pair<bool, int>, std::unique_ptr<TileArrays>> tiles_;
};

}  // namespace fal::rt
