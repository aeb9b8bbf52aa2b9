// first_fit GRAPH.sg TRIALS colours an undirected graph by serial first-fit, the baseline of `coloring`. It
// prints the seconds of each trial on one line, and then each point's colour.
#include <chrono>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct Graph {
  std::vector<int64_t> offsets;
  std::vector<int32_t> neighbours;
};

template <class T>
std::vector<T> readValues(std::istream& file, int64_t count) {
  std::vector<T> values(count);
  if (!file.read(reinterpret_cast<char*>(values.data()), count * sizeof(T)))
    throw std::runtime_error("cannot read the graph");
  return values;
}

Graph readGraph(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (readValues<char>(file, 1)[0] != 0) throw std::runtime_error("the graph must be undirected");
  const std::vector<int64_t> sizes = readValues<int64_t>(file, 2);
  return {readValues<int64_t>(file, sizes[1] + 1), readValues<int32_t>(file, sizes[0])};
}

/// Counts from 1, so that a neighbour without a colour needs no branch.
std::vector<int32_t> firstFit(const Graph& graph) {
  const auto points = static_cast<int32_t>(graph.offsets.size() - 1);
  std::vector<int32_t> colours(points);
  std::vector<int32_t> forbiddenTo = {-1, -1};
  for (int32_t p = 0; p < points; ++p) {
    for (int64_t e = graph.offsets[p]; e < graph.offsets[p + 1]; ++e)
      forbiddenTo[colours[graph.neighbours[e]]] = p;
    size_t colour = 1;
    while (forbiddenTo[colour] == p) ++colour;
    if (colour + 1 == forbiddenTo.size()) forbiddenTo.push_back(-1);
    colours[p] = static_cast<int32_t>(colour);
  }
  return colours;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::runtime_error("usage: first_fit GRAPH.sg TRIALS");
    const Graph graph = readGraph(argv[1]);
    std::vector<int32_t> colours;
    for (int trials = std::stoi(argv[2]); trials > 0; --trials) {
      const auto start = std::chrono::steady_clock::now();
      colours = firstFit(graph);
      std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << ' ';
    }
    std::cout << '\n';
    for (const int32_t colour : colours) std::cout << colour - 1 << '\n';
  } catch (const std::exception& error) {
    std::cerr << "first_fit: error: " << error.what() << '\n';
    return 1;
  }
}
