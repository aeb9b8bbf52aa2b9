// graph_generator SHAPE SCALE STEM [SEED] writes a simple graph of 2^SCALE points, with sorted neighbours, in
// the GAP Benchmark Suite's formats: STEM.sg, and STEM.wsg with weights.
#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numeric>
#include <string_view>

#include "tools/graph_generator/shapes.h"

namespace fal {
namespace {

struct Adjacency {
  std::vector<int64_t> offsets;
  std::vector<int32_t> neighbours;

  int32_t points() const { return static_cast<int32_t>(offsets.size() - 1); }
};

void sortAndDropRepeats(Adjacency& graph) {
  const auto all = graph.neighbours.begin();
  std::vector<int64_t> kept(graph.offsets.size());
#pragma omp parallel for schedule(dynamic, 1024)
  for (int32_t p = 0; p < graph.points(); ++p) {
    const auto begin = all + graph.offsets[p], end = all + graph.offsets[p + 1];
    std::sort(begin, end);
    kept[p + 1] = std::unique(begin, end) - begin;
  }
  std::partial_sum(kept.begin(), kept.end(), kept.begin());
  for (int32_t p = 0; p < graph.points(); ++p)
    if (kept[p] != graph.offsets[p])
      std::copy_n(all + graph.offsets[p], kept[p + 1] - kept[p], all + kept[p]);
  graph.neighbours.resize(kept.back());
  graph.offsets = std::move(kept);
}

Adjacency adjacency(const Shape& shape, int32_t points, bool reversed) {
  const auto eachEdge = [&](auto visit) {
    for (const Link link : shape.links) {
      if (link.from == link.to) continue;
      if (!reversed) visit(link.from, link.to);
      if (reversed || !shape.directed) visit(link.to, link.from);
    }
  };
  Adjacency graph{std::vector<int64_t>(points + 1), {}};
  eachEdge([&](int32_t from, int32_t) { ++graph.offsets[from]; });
  std::partial_sum(graph.offsets.begin(), graph.offsets.end(), graph.offsets.begin());
  graph.neighbours.resize(graph.offsets.back());
  eachEdge([&](int32_t from, int32_t to) { graph.neighbours[--graph.offsets[from]] = to; });
  sortAndDropRepeats(graph);
  return graph;
}

/// Neighbour, weight, neighbour, weight... Both directions of an edge weigh the same.
std::vector<int32_t> withWeights(const Adjacency& graph, int32_t heaviest, uint64_t seed) {
  std::vector<int32_t> pairs(2 * graph.neighbours.size());
#pragma omp parallel for schedule(dynamic, 1024)
  for (int32_t p = 0; p < graph.points(); ++p) {
    for (int64_t e = graph.offsets[p]; e < graph.offsets[p + 1]; ++e) {
      const int32_t t = graph.neighbours[e];
      const uint64_t ends = static_cast<uint64_t>(std::min(p, t)) << 32 | std::max(p, t);
      pairs[2 * e] = t;
      pairs[2 * e + 1] = 1 + Random(seed + 2, ends).below(heaviest);
    }
  }
  return pairs;
}

/// `sides` holds the out-edges and, for a directed graph, the in-edges. An interrupted run leaves no `path`.
template <class Entries>
void writeGraph(const std::string& path, const std::vector<Adjacency>& sides, Entries entries) {
  const std::string partial = path + ".partial";
  std::ofstream file(partial, std::ios::binary);
  const auto write = [&](const auto& values) {
    file.write(reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]);
  };
  file.put(sides.size() == 2 ? 1 : 0);
  write(std::vector<int64_t>{sides[0].offsets.back(), sides[0].points()});
  for (const Adjacency& side : sides) {
    write(side.offsets);
    write(entries(side));
  }
  file.close();
  if (!file) throw std::runtime_error("cannot write " + path);
  std::filesystem::rename(partial, path);
}

int number(std::string_view text, int least, int most) {
  int value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc() || end != text.data() + text.size() || value < least || value > most)
    throw std::runtime_error("'" + std::string(text) + "' is not a number from " + std::to_string(least) +
                             " to " + std::to_string(most));
  return value;
}

void generate(const std::string& name, int scale, const std::string& stem, uint64_t seed) {
  Shape shape = makeShape(name, scale, seed);
  std::vector<Adjacency> sides;
  sides.push_back(adjacency(shape, 1 << scale, false));
  if (shape.directed) sides.push_back(adjacency(shape, 1 << scale, true));
  shape.links = std::vector<Link>();
  writeGraph(
      stem + ".sg", sides, [](const Adjacency& side) -> const auto& { return side.neighbours; });
  writeGraph(stem + ".wsg", sides,
             [&](const Adjacency& side) { return withWeights(side, shape.heaviest, seed); });
}

}  // namespace
}  // namespace fal

int main(int argc, char** argv) {
  try {
    if (argc != 4 && argc != 5) throw std::runtime_error("usage: graph_generator SHAPE SCALE STEM [SEED]");
    fal::generate(argv[1], fal::number(argv[2], 1, 30), argv[3],
                  argc == 5 ? fal::number(argv[4], 0, 1 << 30) : 1);
  } catch (const std::exception& error) {
    std::cerr << "graph_generator: error: " << error.what() << '\n';
    return 1;
  }
}
