#include "runtime/storage/whole_graph.h"

#include <algorithm>

#include "runtime/base/stopwatch.h"
#include "runtime/graph/transform.h"

namespace fal::rt {

int32_t maxDegree(const Adjacency& lists) {
  int64_t most = 0;
  for (size_t p = 1; p < lists.offsets.size(); ++p)
    most = std::max(most, lists.offsets[p] - lists.offsets[p - 1]);
  return static_cast<int32_t>(std::min<int64_t>(most, INT32_MAX));
}

WholeGraph::WholeGraph(Topology topology, Stats& stats)
    : topology_(std::move(topology)), stats_(stats), maxDegree_(maxDegree(topology_.out)) {}

fal_shape WholeGraph::shape() const { return wholeShape(topology_, topology_.edges(), maxDegree_); }

const Adjacency& WholeGraph::lists(bool out) {
  if (out || topology_.undirected) return topology_.out;
  if (!in_) {
    const Stopwatch stopwatch(stats_.loadSeconds);
    in_ = transposed(topology_);
    maxDegree_ = std::max(maxDegree_, maxDegree(*in_));
  }
  return *in_;
}

const Memory& WholeGraph::part(GraphPart which) {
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
    default:
      return which >= OutEdges ? unchangingPart(which, topology_) : partOf(lists(isOutPart(which)), which);
  }
}

GraphView& WholeGraph::view(Device& device) {
  return views_.try_emplace(&device, device, *this, stats_).first->second;
}

}  // namespace fal::rt
