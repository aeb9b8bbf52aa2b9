#include <random>

#include "test/unit/host_io.h"

namespace fal::rt::test {

TEST_CASE("transforms are exact on loops and parallel edges", "[io]") {
  const ScalarType type = GENERATE(ScalarType::Char, ScalarType::Int, ScalarType::ULong, ScalarType::Float);
  const Topology graph = graphOf("1 2 5\n1 2 3\n1 2 5\n2 1 5\n2 1 4\n2 2 7\n3 1 1\n", weighted(type));
  CHECK(describe(graph) == "3: 1>2:5 1>2:3 1>2:5 2>1:5 2>1:4 2>2:7 3>1:1");
  CHECK(describe(madeUndirected(graph)) == "3: 1-2:3 1-2:4 1-2:5 1-2:5 1-3:1 2-2:7");
  CHECK(describe(madeSimple(graph)) == "3: 1>2:3 2>1:4 3>1:1");
  CHECK(describe(withMergedEdges(graph)) == "3: 1>2:13 2>1:9 2>2:7 3>1:1");
  const std::array<bool, 7> keep{false, true, false, false, false, true, false};
  CHECK(describe(subgraphOf(graph, keep.data())) == "3: 1>2:3 2>2:7");
}

TEST_CASE("only a sum that does not fit overflows", "[io]") {
  const ReadOptions ints = weighted(ScalarType::Int);
  const std::string two = "1 2 2000000000\n1 2 2000000000\n";
  CHECK_THROWS_WITH(withMergedEdges(graphOf(two, ints)), Catch::Contains("from 1 to 2 overflows"));
  CHECK(describe(withMergedEdges(graphOf(two + "1 2 -2000000000\n", ints))) == "2: 1>2:2000000000");
}

TEST_CASE("transforms take a graph with no edges or no points", "[io]") {
  const std::string points = GENERATE("0", "3");
  const Topology graph = graphOf("p sp " + points + " 0\n", weighted());
  CHECK(describe(withMergedEdges(madeSimple(madeUndirected(graph)))) == points + ":");
  CHECK(inEdgeIndices(graph).size() + edgeSources(graph).size() == 0);
}

TEST_CASE("in-edges and twins agree with the edges of a large multigraph", "[io]") {
  std::mt19937 random(2);
  std::string text;
  for (int i = 0; i < 200000; ++i) {
    for (int end = 0; end < 2; ++end) text += std::to_string(random() % 70000 >> random() % 16) + " ";
    text += std::to_string(random() % 5) + "\n";
  }
  ReadOptions options = weighted(ScalarType::Int);
  options.undirected = GENERATE(false, true);
  const Topology graph = graphOf(text, options);
  const Adjacency in = transposed(graph);
  const HostArray<int64_t> indices = inEdgeIndices(graph);
  const HostArray<int32_t> sources = edgeSources(graph);
  const auto* weights = static_cast<const int32_t*>(graph.out.weights.data());
  const auto* inWeights = static_cast<const int32_t*>(in.weights.data());
  REQUIRE(in.offsets[graph.points] == graph.edges());
  int64_t wrong = 0;
  for (int32_t p = 0; p < graph.points; ++p) {
    for (int64_t i = in.offsets[p]; i < in.offsets[p + 1]; ++i) {
      const int64_t e = indices[i];
      wrong += graph.out.ends[e] != p || sources[e] != in.ends[i] || weights[e] != inWeights[i];
      wrong += i > in.offsets[p] && indices[i - 1] >= e;
      wrong += graph.undirected && (indices[e] != i || weights[i] != weights[e]);
    }
  }
  CHECK(wrong == 0);
}

}  // namespace fal::rt::test
