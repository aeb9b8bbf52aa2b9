// falc::Graph.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/graph/builder.h"
#include "runtime/graph/transform.h"
#include "runtime/library/embedding.h"
#include "runtime/program/session.h"
#include "runtime/storage/graph_data.h"

namespace falc {
namespace {

namespace rt = fal::rt;
using rt::ScalarType;

/// The caller's edges. `sourcesOf` fills in the sources of a run of them.
struct Edges {
  Point points;
  Span<Point> targets;
  ScalarType weightType;
  const void* weights;
  size_t weightCount;
  std::function<void(size_t first, rt::HostArray<uint32_t>&)> sourcesOf;
};

template <class Weights>
ScalarType typeOf(const Weights& weights) {
  if (weights.bytes == 0) return ScalarType::None;
  const bool wide = weights.bytes == 8;
  if (weights.isFloating) return wide ? ScalarType::Double : ScalarType::Float;
  if (weights.isSigned) return wide ? ScalarType::Long : ScalarType::Int;
  return wide ? ScalarType::ULong : ScalarType::UInt;
}

void checkEnds(const char* name, Span<Point> ends, Point points) {
  const Point* wrong =
      std::find_if(ends.begin(), ends.end(), [&](Point end) { return end < 0 || end >= points; });
  if (wrong != ends.end())
    throw rt::Error(
        fmt::format("{}[{}] is {}, but the graph has {} points", name, wrong - ends.begin(), *wrong, points));
}

void checkWeights(const Edges& edges) {
  if (edges.weightType == ScalarType::None) return;
  if (edges.weightCount != edges.targets.size())
    throw rt::Error(
        fmt::format("there are {} weights for {} edges", edges.weightCount, edges.targets.size()));
  rt::withType(edges.weightType, [&](auto zero) {
    const auto* weights = static_cast<const decltype(zero)*>(edges.weights);
    for (size_t e = 0; e < edges.weightCount; ++e)
      if (std::isnan(weights[e])) throw rt::Error(fmt::format("weights[{}] is not a number", e));
  });
}

void checkOffsets(Span<std::int64_t> offsets, size_t edges) {
  if (offsets.size() == 0 || offsets.size() > INT32_MAX || offsets[0] != 0)
    throw rt::Error(
        "the offsets must begin with 0, and have one more for each of fewer than 2^31 - 1 points");
  if (const auto* fall = std::is_sorted_until(offsets.begin(), offsets.end()); fall != offsets.end())
    throw rt::Error(fmt::format("offsets[{}] is less than the one before it", fall - offsets.begin()));
  if (const auto last = static_cast<size_t>(offsets.end()[-1]); last != edges)
    throw rt::Error(fmt::format("the offsets end with {}, but there are {} targets", last, edges));
}

std::shared_ptr<rt::GraphData> build(rt::Session& session, const Edges& edges, const GraphOptions& options) {
  checkEnds("targets", edges.targets, edges.points);
  checkWeights(edges);
  const size_t weightBytes = rt::sizeOf(edges.weightType);
  rt::Topology graph;
  graph.points = edges.points;
  graph.weightType = edges.weightType;
  graph.ids = rt::consecutiveIds(0, edges.points);
  const auto fill = [&](size_t first, rt::EdgeBlock& block) {
    edges.sourcesOf(first, block.sources);
    std::copy_n(edges.targets.begin() + first, block.targets.size(), block.targets.begin());
    std::copy_n(static_cast<const char*>(edges.weights) + first * weightBytes, block.weights.size(),
                static_cast<char*>(block.weights.data()));
  };
  graph.out = rt::sortedLists(edges.points, weightBytes, edges.targets.size(), fill);
  if (options.undirected) graph = rt::madeUndirected(std::move(graph));
  if (options.simple) graph = rt::madeSimple(graph);
  return std::make_shared<rt::GraphData>(std::move(graph), *session.transport, session.stats);
}

const rt::Adjacency& listsOf(const Graph& graph) {
  const rt::Adjacency* lists = nullptr;
  rt::Inside::embeddingOf(graph)->perform([&] { lists = &rt::Inside::dataOf(graph)->topology().out; });
  return *lists;
}

}  // namespace

Graph::Graph(Runtime& runtime, const std::string& path, const Weights& weights, const GraphOptions& options)
    : embedding_(rt::Inside::embeddingOf(runtime)) {
  embedding_->perform([&] {
    data_ = embedding_->session().load(path, {typeOf(weights), options.undirected, options.simple,
                                              options.format, options.columns, options.ratings});
  });
}

Graph::Graph(Runtime& runtime, Point points, Span<Point> sources, Span<Point> targets, const Weights& weights,
             const GraphOptions& options)
    : embedding_(rt::Inside::embeddingOf(runtime)) {
  const auto sourcesOf = [&](size_t first, rt::HostArray<uint32_t>& run) {
    std::copy_n(sources.begin() + first, run.size(), run.begin());
  };
  embedding_->perform([&] {
    if (points < 0 || points == INT32_MAX)
      throw rt::Error(fmt::format("a graph cannot have {} points", points));
    if (sources.size() != targets.size())
      throw rt::Error(fmt::format("there are {} sources for {} targets", sources.size(), targets.size()));
    checkEnds("sources", sources, points);
    data_ = build(embedding_->session(),
                  {points, targets, typeOf(weights), weights.data, weights.count, sourcesOf}, options);
  });
}

Graph::Graph(Runtime& runtime, Span<std::int64_t> offsets, Span<Point> targets, const Weights& weights,
             const GraphOptions& options)
    : embedding_(rt::Inside::embeddingOf(runtime)) {
  const auto sourcesOf = [&](size_t first, rt::HostArray<uint32_t>& run) {
    auto edge = static_cast<Edge>(first);
    const std::int64_t* listEnd = std::upper_bound(offsets.begin(), offsets.end(), edge);
    for (uint32_t& source : run) {
      while (*listEnd <= edge) ++listEnd;
      source = static_cast<uint32_t>(listEnd - offsets.begin() - 1);
      ++edge;
    }
  };
  embedding_->perform([&] {
    checkOffsets(offsets, targets.size());
    const auto points = static_cast<Point>(offsets.size() - 1);
    data_ = build(embedding_->session(),
                  {points, targets, typeOf(weights), weights.data, weights.count, sourcesOf}, options);
  });
}

Point Graph::points() const { return data_->shape().points; }
Edge Graph::edges() const { return data_->shape().edges; }

Point Graph::point(std::string_view id) const {
  const rt::Ids* ids = data_->header().ids.get();
  const Point found = ids != nullptr ? ids->find(id) : none;
  if (found == none) throw Error(fmt::format("the graph has no point with the id '{}'", id));
  return found;
}

std::string Graph::id(Point point) const {
  if (point == none) return "none";
  if (point < 0 || point >= points())
    throw Error(fmt::format("there is no point {}: the graph has {} points", point, points()));
  return rt::idOf(data_->header().ids.get(), point);
}

Span<std::int64_t> Graph::offsets() const {
  return {listsOf(*this).offsets.data(), static_cast<size_t>(points()) + 1};
}
Span<Point> Graph::targets() const { return {listsOf(*this).ends.data(), static_cast<size_t>(edges())}; }
const void* Graph::weightData() const { return listsOf(*this).weights.data(); }

}  // namespace falc
