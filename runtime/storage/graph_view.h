// A graph as the kernels of one partition see it.
#pragma once

#include <map>
#include <memory>

#include "runtime/base/stats.h"
#include "runtime/device/device.h"
#include "runtime/graph/topology.h"
#include "runtime/kernels/layout.h"
#include "runtime/storage/graph_parts.h"
#include "runtime/storage/tiles.h"

namespace fal::rt {

/// Where a view's arrays come from. Each is made when it is first asked for.
class GraphArrays {
 public:
  virtual ~GraphArrays() = default;
  virtual fal_shape shape() const = 0;
  /// The lists of the partition's own points are complete. Without memory where slots are indices.
  virtual const Memory& part(GraphPart which) = 0;
  /// The bounds, ends or weights of every slot's lists, as far as they lead to the partition's own points.
  virtual const Memory& inbound(GraphPart which) { return part(which); }
  /// Says that `inbound` was needed only for a moment.
  virtual void dropInbound(bool /*out*/) {}

 protected:
  /// What a graph that is not changing has of the parts from OutEdges on.
  const Memory& unchangingPart(GraphPart which, const Topology& header) const {
    return which == Deleted && header.deleted ? header.deleted->memory() : nothing_;
  }

  Memory nothing_;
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
  DeviceArray& inboundPart(GraphPart which) { return shared(arrays_.inbound(which)); }
  /// The tiles for summing over each point's in-neighbours, or over its out-neighbours.
  TileArrays& tiles(bool overInNeighbours, int shift);

  // For a graph that has changed in place.
  void dropTiles() { tiles_.clear(); }
  void wrote(const Memory& memory, const std::vector<DeviceArray::Range>& ranges);

 private:
  DeviceArray& shared(const Memory& memory);

  Device& device_;
  GraphArrays& arrays_;
  Stats& stats_;
  std::map<const Memory*, std::unique_ptr<DeviceArray>> shared_;
  std::map<std::pair<bool, int>, std::unique_ptr<TileArrays>> tiles_;
};

}  // namespace fal::rt
