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

}  // namespace

GraphData::GraphData(Topology topology, Stats& stats)
    : topology_(std::move(topology)), stats_(stats), maxOutDegree_(maxDegree(topology_.out)) {}

fal_shape GraphData::shape() const {
  const int32_t points = topology_.points;
  return {topology_.edges(),
          topology_.edges(),
          points,
          points,
          0,
          points,
          topology_.undirected ? 1 : 0,
          std::max(maxOutDegree_, maxInDegree_)};
}

const Adjacency& GraphData::inbound(bool out) {
  if (out || topology_.undirected) return topology_.out;
  if (!in_) {
    const Stopwatch stopwatch(stats_.loadSeconds);
    in_ = transposed(topology_);
    maxInDegree_ = maxDegree(*in_);
  }
  return *in_;
}

const Memory& GraphData::part(GraphPart which) {
  switch (which) {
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
    case SlotsOfIndices: return nothing_;
    default: return partOf(inbound(isOutPart(which)), which);
  }
}

GraphView& GraphData::view(Device& device) {
  return views_.try_emplace(&device, device, *this, stats_).first->second;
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
