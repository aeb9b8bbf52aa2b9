#include "tools/graph/info.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "runtime/base/text.h"
#include "runtime/graph/transform.h"
#include "runtime/io/text/cell_writer.h"

namespace fal {
namespace {

using rt::ScalarType;
using rt::Topology;

struct Counts {
  int64_t loops = 0;
  /// Those after the first between the same points.
  int64_t parallelEdges = 0;
  int64_t isolatedPoints = 0;
  int64_t maxOutDegree = 0;
  int64_t maxInDegree = 0;
};

Counts countsOf(const Topology& graph) {
  const rt::Adjacency& out = graph.out;
  Counts counts;
  std::vector<int64_t> inDegrees(graph.points);
  for (const int32_t end : out.ends) ++inDegrees[end];
  for (int32_t p = 0; p < graph.points; ++p) {
    const int64_t degree = out.offsets[p + 1] - out.offsets[p];
    counts.maxOutDegree = std::max(counts.maxOutDegree, degree);
    counts.maxInDegree = std::max(counts.maxInDegree, inDegrees[p]);
    if (degree + inDegrees[p] == 0) ++counts.isolatedPoints;
    for (int64_t e = out.offsets[p]; e < out.offsets[p + 1]; ++e) {
      if (out.ends[e] == p) ++counts.loops;
      const bool counted = !graph.undirected || out.ends[e] >= p;
      if (counted && e > out.offsets[p] && out.ends[e] == out.ends[e - 1]) ++counts.parallelEdges;
    }
  }
  return counts;
}

std::string describeWeights(const Topology& graph) {
  const auto& types = weightTypesByName();
  std::string text = std::find_if(types.begin(), types.end(), [&](const auto& type) {
                       return type.second == graph.weightType;
                     })->first;
  if (graph.weightType == ScalarType::None || graph.edges() == 0) return text;
  rt::withType(graph.weightType, [&](auto zero) {
    const auto* weights = static_cast<const decltype(zero)*>(graph.out.weights.data());
    const auto [least, greatest] = std::minmax_element(weights, weights + graph.edges());
    rt::CellWriter::number(graph.weightType, least, text += ", ");
    rt::CellWriter::number(graph.weightType, greatest, text += " to ");
  });
  return text;
}

std::string describeBytes(int64_t bytes) {
  auto size = static_cast<double>(bytes);
  const char* prefix = " KMGTPE";
  for (; size >= 1024; ++prefix) size /= 1024;
  return *prefix == ' ' ? fmt::format("{} bytes", bytes)
                        : fmt::format("{} bytes ({:.1f} {}iB)", bytes, size, *prefix);
}

/// The adjacency in both directions, and two properties of eight bytes for each point.
int64_t bytesOfRun(const Topology& graph) {
  const auto edgeBytes = static_cast<int64_t>(sizeof(int32_t) + rt::sizeOf(graph.weightType));
  const int64_t oneDirection = 8 * (graph.points + int64_t{1}) + edgeBytes * graph.edges();
  return oneDirection * (graph.undirected ? 1 : 2) + int64_t{16} * graph.points;
}

}  // namespace

std::string describeGraph(const GraphSource& source) {
  std::string unreadable;
  const rt::GraphFile file = source.readWithAnyWeights(unreadable);
  const Topology& graph = file.graph;
  const Counts counts = countsOf(graph);
  std::string text;
  const auto line = [&](const char* key, const auto& value) { text += fmt::format("{}: {}\n", key, value); };
  const auto id = [&](int32_t point) { return rt::shown(rt::idOf(graph.ids.get(), point)); };
  line("format", file.format);
  line("points", graph.points);
  line("edges", rt::countEdgesOnce(graph));
  line("directed", graph.undirected ? "no" : "yes");
  if (graph.leftPoints > 0)
    line("sides", fmt::format("{} and {}", graph.leftPoints, graph.points - graph.leftPoints));
  if (graph.points > 0) line("ids", id(0) + " to " + id(graph.points - 1));
  line("weights", unreadable.empty() ? describeWeights(graph) : "unreadable (" + unreadable + ")");
  line("loops", counts.loops);
  line("parallel edges", counts.parallelEdges);
  line("isolated points", counts.isolatedPoints);
  line("mean degree", fmt::format("{:.2f}", static_cast<double>(graph.edges()) / std::max(graph.points, 1)));
  line(graph.undirected ? "max degree" : "max out-degree", counts.maxOutDegree);
  if (!graph.undirected) line("max in-degree", counts.maxInDegree);
  line("memory", describeBytes(bytesOfRun(graph)));
  return text;
}

}  // namespace fal
