#include "tools/graph/generate.h"

#include <algorithm>

#include "runtime/graph/builder.h"
#include "runtime/graph/transform.h"
#include "tools/graph/shapes.h"

namespace fal {
namespace {

rt::Adjacency adjacencyOf(const Shape& shape, int32_t points) {
  return rt::sortedLists(points, 0, shape.links.size(), [&](size_t first, rt::EdgeBlock& block) {
    for (size_t i = 0; i < block.sources.size(); ++i) {
      block.sources[i] = shape.links[first + i].from;
      block.targets[i] = shape.links[first + i].to;
    }
    if (!shape.directed) block = rt::withReverses(block, 0);
  });
}

/// Both directions of an edge weigh the same.
void addWeights(rt::Topology& graph, int32_t heaviest, uint64_t seed) {
  rt::Adjacency& out = graph.out;
  graph.weightType = rt::ScalarType::Int;
  out.weights = rt::Memory(graph.edges() * sizeof(int32_t));
  auto* weights = static_cast<int32_t*>(out.weights.data());
  rt::parallelPoints(out, [&](int32_t first, int32_t last) {
    for (int32_t p = first; p < last; ++p) {
      for (int64_t e = out.offsets[p]; e < out.offsets[p + 1]; ++e) {
        const auto [low, high] = std::minmax(p, out.ends[e]);
        weights[e] = 1 + Random(seed + 2, static_cast<uint64_t>(low) << 32 | high).below(heaviest);
      }
    }
  });
}

}  // namespace

rt::Topology generateGraph(const std::string& shapeName, int scale, uint64_t seed, bool weighted,
                           bool shuffled) {
  Shape shape = makeShape(shapeName, scale, seed);
  if (shuffled) shuffleIds(shape.links, scale, seed + 4);
  rt::Topology graph;
  graph.points = 1 << scale;
  graph.ids = rt::consecutiveIds(0, graph.points);
  graph.undirected = !shape.directed;
  graph.out = adjacencyOf(shape, graph.points);
  shape.links = std::vector<Link>();
  graph = rt::madeSimple(graph);
  if (weighted) addWeights(graph, shape.heaviest, seed);
  return graph;
}

}  // namespace fal
