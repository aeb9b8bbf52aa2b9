#include "runtime/change/changed_arrays.h"

#include <utility>

#include "runtime/base/stopwatch.h"

namespace fal::rt {

const Memory& ChangedArrays::part(GraphPart which) {
  const bool out = isOutPart(which) || which == OutEdges;
  switch (which) {
    case EdgeRecords: return graph_.ledger().records().memory();
    case EdgeList: return graph_.ledger().list().memory();
    case Deleted: return graph_.deleted().memory();
    case Sources:
    case Indices:
    case SlotsOfIndices: return nothing_;
    default: break;
  }
  if (!out && !std::exchange(hasInEdges_, true)) {
    graph_.lists(true);
    const Stopwatch stopwatch(stats_.loadSeconds);
    graph_.lists(false);
  }
  const GappedLists& lists = graph_.lists(out);
  if (which == OutBounds || which == InBounds) return lists.bounds();
  if (which == OutEnds || which == InEnds) return lists.ends();
  if (which == OutWeights || which == InWeights) return lists.weights();
  return out || shape().undirected == 0 ? lists.edges() : nothing_;
}

GraphView& ChangedArrays::view(Device& device) {
  graph_.lists(true);
  if (std::exchange(viewedVersion_, graph_.version()) != graph_.version()) {
    for (auto& [viewer, view] : views_) {
      view.dropTiles();
      for (const auto& [memory, ranges] : unsent_) view.wrote(*memory, ranges);
    }
    unsent_.clear();
  }
  copied_ |= !device.memory().inPlace();
  return views_.try_emplace(&device, device, *this, stats_).first->second;
}

void ChangedArrays::willMove() {
  views_.clear();
  unsent_.clear();
  copied_ = false;
}

void ChangedArrays::wrote(const Memory& memory, size_t first, size_t bytes) {
  if (!copied_ || bytes == 0) return;
  // Starting a transfer costs as much as this many bytes of one.
  constexpr size_t overhead = 16384;
  constexpr size_t alwaysFew = 64;
  std::vector<DeviceArray::Range>& ranges = unsent_[&memory];
  if (!ranges.empty() && ranges.back().first + ranges.back().second == first)
    ranges.back().second += bytes;
  else
    ranges.emplace_back(first, bytes);
  // Nothing uses the views meanwhile, so they may as well go now.
  if (ranges.size() > alwaysFew + (shape().edges + shape().points) * sizeof(fal_edge_record) / overhead)
    willMove();
}

}  // namespace fal::rt
