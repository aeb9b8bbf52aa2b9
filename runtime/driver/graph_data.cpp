#include "runtime/driver/graph_data.h"

#include <algorithm>

#include "runtime/base/stopwatch.h"
#include "runtime/graph/transform.h"

namespace fal::rt {
namespace {

int32_t maxDegree(const Adjacency& lists) {
  int64_t most = 0;
  for (size_t p = 1; p < lists.offsets.size(); ++p)
    most = std::max(most, lists.offsets[p] - lists.offsets[p - 1]);
  return static_cast<int32_t>(std::min<int64_t>(most, INT32_MAX));
}

/// The lists stay where they are, so that an edge has one index everywhere: all beginnings, then all ends.
Memory boundsBySlot(const Memory& offsets, const Slots& slots) {
  const size_t points = slots.indexOfSlot.size();
  Memory bounds(2 * points * sizeof(int64_t));
  auto* to = static_cast<int64_t*>(bounds.data());
  const auto* from = static_cast<const int64_t*>(offsets.data());
  gatherRows(to, from, slots.indexOfSlot, sizeof(int64_t));
  gatherRows(to + points, from + 1, slots.indexOfSlot, sizeof(int64_t));
  return bounds;
}

Memory pointsAsSlots(const Memory& indices, const Slots& slots) {
  Memory renamed(indices.size());
  const auto* from = static_cast<const int32_t*>(indices.data());
  std::transform(from, from + indices.size() / sizeof(int32_t), static_cast<int32_t*>(renamed.data()),
                 [&](int32_t index) { return slots.slotOfIndex[index]; });
  return renamed;
}

}  // namespace

GraphData::GraphData(Topology topology, Stats& stats)
    : topology_(std::move(topology)), stats_(stats), maxOutDegree_(maxDegree(topology_.out)) {}

fal_shape GraphData::shape() const {
  return {topology_.edges(), topology_.points, topology_.points, topology_.undirected ? 1 : 0,
          std::max(maxOutDegree_, maxInDegree_)};
}

fal_shape GraphData::shape(Partitions& partitions, int partition) const {
  fal_shape result = shape();
  if (!partitions.direct()) result.owned = partitions.slots(partition, topology_.points).owned;
  return result;
}

/// The in-edges of an undirected graph are its out-edges.
GraphPart GraphData::canonical(GraphPart which) const {
  const bool incoming = which == InBounds || which == InEnds || which == InWeights;
  return incoming && topology_.undirected ? static_cast<GraphPart>(which / (InBounds / OutBounds)) : which;
}

const Adjacency& GraphData::in() {
  if (!in_) {
    const Stopwatch stopwatch(stats_.loadSeconds);
    in_ = transposed(topology_);
    maxInDegree_ = maxDegree(*in_);
  }
  return *in_;
}

const Memory& GraphData::part(GraphPart which) {
  switch (canonical(which)) {
    case OutBounds: return topology_.out.offsets.memory();
    case OutEnds: return topology_.out.ends.memory();
    case OutWeights: return topology_.out.weights;
    case InBounds: return in().offsets.memory();
    case InEnds: return in().ends.memory();
    case InWeights: return in().weights;
    case InEdges:
      if (!inEdges_) {
        const Stopwatch stopwatch(stats_.prepareSeconds);
        inEdges_ = inEdgeIndices(topology_);
      }
      return inEdges_->memory();
    case Sources:
      if (!sources_) {
        const Stopwatch stopwatch(stats_.prepareSeconds);
        sources_ = edgeSources(topology_);
      }
      return sources_->memory();
    case Indices:
    case SlotsOfIndices: break;
  }
  return nothing_;
}

const Memory& GraphData::part(GraphPart which, Partitions& partitions, int partition) {
  const Memory& byIndex = part(which);
  const bool bounds = which == OutBounds || which == InBounds;
  if (partitions.direct() || which == OutWeights || which == InWeights || which == InEdges) return byIndex;

  const Stopwatch stopwatch(stats_.prepareSeconds);
  const Slots& slots = partitions.slots(partition, topology_.points);
  if (which == Indices) return slots.indexOfSlot.memory();
  if (which == SlotsOfIndices) return slots.slotOfIndex.memory();
  Memory& bySlot = inSlots_[{partition, canonical(which)}];
  if (bySlot.data() == nullptr)
    bySlot = bounds ? boundsBySlot(byIndex, slots) : pointsAsSlots(byIndex, slots);
  return bySlot;
}

const Buffer& GraphData::buffer(GraphPart which, Partitions& partitions, int partition) {
  Buffer& buffer = buffers_[{partition, canonical(which)}];
  if (!buffer)
    buffer = partitions.device(partition).share(part(which, partitions, partition), CL_MEM_READ_ONLY);
  return buffer;
}

const GraphData::TileBuffers& GraphData::tiles(bool overInNeighbours, int shift, Partitions& partitions,
                                               int partition) {
  // Values flow along the other side's lists: a point adds to those whose in-neighbour it is.
  const GraphPart side = canonical(overInNeighbours ? OutBounds : InBounds);
  TileBuffers& entry = tiles_[{partition, side, shift}];
  if (entry.bounds) return entry;

  const auto* begins = static_cast<const int64_t*>(part(side, partitions, partition).data());
  const auto* ends =
      static_cast<const int32_t*>(part(side == OutBounds ? OutEnds : InEnds, partitions, partition).data());
  const Stopwatch stopwatch(stats_.prepareSeconds);
  entry.tiles =
      makeTiles(topology_.points, begins, begins + (partitions.direct() ? 1 : topology_.points), ends, shift);
  Device& device = partitions.device(partition);
  entry.edges = device.share(entry.tiles.edges.memory(), CL_MEM_READ_ONLY);
  entry.bounds = device.share(entry.tiles.bounds.memory(), CL_MEM_READ_ONLY);
  return entry;
}

std::pair<double, double> GraphData::weightRange() {
  if (topology_.out.weights.size() == 0) return {1, 1};
  if (!weightRange_) {
    const Stopwatch stopwatch(stats_.prepareSeconds);
    weightRange_ = withType(topology_.weightType, [&](auto zero) {
      const auto* weights = static_cast<const decltype(zero)*>(topology_.out.weights.data());
      auto least = weights[0];
      auto greatest = weights[0];
      const int64_t edges = topology_.edges();
#pragma omp parallel for simd reduction(min : least) reduction(max : greatest) if (parallel : edges > 1 << 20)
      for (int64_t e = 0; e < edges; ++e) {
        least = std::min(least, weights[e]);
        greatest = std::max(greatest, weights[e]);
      }
      return std::pair(static_cast<double>(least), static_cast<double>(greatest));
    });
  }
  return *weightRange_;
}

}  // namespace fal::rt
