#include "runtime/storage/graph_view.h"

#include "runtime/base/stopwatch.h"

namespace fal::rt {

GraphView::TileArrays::TileArrays(Device& device, Tiles made)
    : tiles(std::move(made)),
      bounds(device, tiles.bounds.memory(), DeviceArray::Use::Read),
      edges(device, tiles.edges.memory(), DeviceArray::Use::Read) {}

DeviceArray& GraphView::shared(const Memory& memory) {
  std::unique_ptr<DeviceArray>& array = shared_[&memory];
  if (!array) array = std::make_unique<DeviceArray>(device_, memory, DeviceArray::Use::Read);
  return *array;
}

void GraphView::wrote(const Memory& memory, const std::vector<DeviceArray::Range>& ranges) {
  if (const auto found = shared_.find(&memory); found != shared_.end()) found->second->wrote(ranges);
}

GraphView::TileArrays& GraphView::tiles(bool overInNeighbours, int shift) {
  // Values flow along the other side's lists: a point adds to those whose in-neighbour it is.
  const bool out = overInNeighbours || shape().undirected != 0;
  std::unique_ptr<TileArrays>& entry = tiles_[{out, shift}];
  if (entry) return *entry;
  const Memory& bounds = arrays_.inbound(out ? OutBounds : InBounds);
  const auto* ends = static_cast<const int32_t*>(arrays_.inbound(out ? OutEnds : InEnds).data());
  const Stopwatch stopwatch(stats_.prepareSeconds);
  entry = std::make_unique<TileArrays>(
      device_,
      makeTiles(shape().slots, static_cast<const int64_t*>(bounds.data()), shape().changed, ends, shift));
  if (shared_.count(&bounds) == 0) arrays_.dropInbound(out);
  return *entry;
}

}  // namespace fal::rt
