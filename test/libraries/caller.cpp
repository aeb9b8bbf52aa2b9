// Calls two generated libraries. It prints nothing unless a check fails. With `time` it prints how long a
// call takes, and with `ranks` it runs on a communicator of its own.
#include <falc/ranks.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <optional>

#include "paths.h"
#include "shapes.h"

namespace {

using Points = std::vector<falc::Point>;
using Ints = std::vector<int>;
using Longs = std::vector<std::int64_t>;

int failures = 0;

void check(bool holds, int line, const std::string& detail = "") {
  if (holds) return;
  std::cerr << "caller.cpp:" << line << ": the check failed " << detail << '\n';
  ++failures;
}

void checkThrows(const std::function<void()>& action, const char* text, int line) {
  try {
    action();
    check(false, line, "to throw");
  } catch (const falc::Error& error) {
    check(std::string(error.what()).find(text) != std::string::npos, line, error.what());
  }
}

#define CHECK(...) check(__VA_ARGS__, __LINE__)
#define CHECK_THROWS(text, ...) checkThrows([&] { __VA_ARGS__; }, text, __LINE__)

template <class T>
std::vector<T> listed(falc::Span<T> items) {
  return {items.begin(), items.end()};
}

const Points sources = {1, 0, 0, 3};
const Points targets = {2, 2, 1, 0};
const Ints distances = {0, 2, 5, INT_MAX};

falc::WeightedGraph<int> roads(falc::Runtime& runtime) {
  return falc::WeightedGraph<int>::fromEdges(runtime, 4, sources, targets, Ints{3, 9, 2, 1});
}

Ints from(falc::Point source, falc::Runtime& runtime, const falc::WeightedGraph<int>& graph) {
  Ints dist;
  paths::sssp(runtime, graph, source, dist);
  return dist;
}

void checkPaths(falc::Runtime& runtime, const std::string& file) {
  const auto graph = roads(runtime);
  CHECK(from(0, runtime, graph) == distances);
  const auto cycle = falc::WeightedGraph<int>::fromEdges(runtime, 2, Points{0, 1}, Points{1, 0}, Ints{1, -2});
  CHECK_THROWS("negative cycle", from(0, runtime, cycle));
  CHECK_THROWS("'source' has the index 4, but the graph has 4 points", from(4, runtime, graph));
  CHECK(from(3, runtime, graph) == Ints{1, 3, 6, 0});
  const auto read = falc::WeightedGraph<int>::read(runtime, file);
  CHECK(from(read.point("10"), runtime, read) == distances);
  CHECK(read.id(3) == "40" && listed(read.targets()) == Points{1, 2, 2, 0});
  CHECK_THROWS("no point with the id '11'", read.point("11"));
  CHECK_THROWS("cannot open", falc::Graph::read(runtime, file + ".absent"));
}

void checkGraphs(falc::Runtime& runtime) {
  const Points ends = {2, 1, 2, 0};
  const auto graph = falc::WeightedGraph<int>::fromCsr(runtime, Ints{0, 2, 3, 3, 4}, ends, Ints{9, 2, 3, 1});
  CHECK(from(0, runtime, graph) == distances);
  CHECK(listed(graph.offsets()) == Longs{0, 2, 3, 3, 4} && listed(graph.weights()) == Ints{2, 9, 3, 1});
  CHECK(falc::Graph::fromCsr(runtime, Longs{0}, Points{}).points() == 0);
  falc::GraphOptions undirected;
  undirected.undirected = true;
  CHECK(falc::Graph::fromEdges(runtime, 4, sources, targets, undirected).edges() == 8);

  // More edges than the builder takes at once, and lists that straddle its blocks.
  Longs offsets = {0};
  Points many;
  for (int p = 0; p < 900; ++p) {
    for (int t = 0; t < p % 7 * 100; ++t) many.push_back(t);
    offsets.push_back(many.size());
  }
  const auto large = falc::Graph::fromCsr(runtime, offsets, many);
  CHECK(listed(large.offsets()) == offsets && listed(large.targets()) == many);

  CHECK_THROWS("sources[3] is 3", falc::Graph::fromEdges(runtime, 3, sources, targets));
  CHECK_THROWS("targets[0] is -1", falc::Graph::fromEdges(runtime, 3, Points{0}, Points{-1}));
  CHECK_THROWS("4 sources for 0 targets", falc::Graph::fromEdges(runtime, 4, sources, Points{}));
  CHECK_THROWS("offsets[2] is less", falc::Graph::fromCsr(runtime, Longs{0, 5, 4}, ends));
  CHECK_THROWS("end with 3", falc::Graph::fromCsr(runtime, Longs{0, 1, 2, 3}, ends));
  CHECK_THROWS("1 weights for 4", falc::WeightedGraph<int>::fromEdges(runtime, 4, sources, targets, Ints{1}));
  falc::Runtime other;
  CHECK_THROWS("another runtime", from(0, other, graph));
}

void checkArguments(falc::Runtime& runtime) {
  const auto graph =
      falc::WeightedGraph<float>::fromEdges(runtime, 4, sources, targets, std::vector<float>{3, 9, 2, 0.5});
  Longs value = {1, 1, 1, 1};
  CHECK(shapes::gather(runtime, graph, {true, true, false, false}, value) == 64);
  CHECK(shapes::gather(runtime, graph, {false, false, false, true}, value, 1) == 66);
  CHECK_THROWS("'sends' has 1 values, but the graph has 4 points",
               shapes::gather(runtime, graph, {true}, value));
  CHECK_THROWS("overflow", shapes::gather(runtime, graph, {true, true, true, true}, value, LONG_MAX));
  CHECK(value == Longs{3, 21, 41, 1});

  std::vector<float> twofold;
  shapes::doubleWeights(runtime, twofold, graph);
  CHECK(twofold == std::vector<float>{4, 18, 6, 1});
  Points path = {1};
  shapes::follow(runtime, graph, {2, 0, falc::none, 0}, 3, path);
  CHECK(path == Points{1, 3, 0, 2});
  CHECK_THROWS("'next' has the index 7", shapes::follow(runtime, graph, {2, 0, 7, 0}, 3, path));
  CHECK(listed(shapes::mirrored(runtime, graph).weights()) == std::vector<float>{2, 9, 0.5, 2, 3, 9, 3, 0.5});
  CHECK(graph.edges() == 4);
  Ints marks;
  CHECK_THROWS("changed its graph", shapes::renumbers(runtime, graph, marks));

  falc::Matrix<double> a(2, 2);
  a.values = {1, 2, 3, 4};
  std::vector<double> diagonal = {100, 200};
  const falc::Matrix<double> product = shapes::square(runtime, a, diagonal);
  CHECK(product.rows == 2 && product(0, 1) == 10 && product(1, 0) == 15 &&
        diagonal == std::vector<double>{107, 222});
  a.rows = 3;
  CHECK_THROWS("3 rows and 2 columns, but 4 values", shapes::square(runtime, a, diagonal));

  CHECK(shapes::greet(runtime, graph, "unheard", 0) == "unheard");
  CHECK(shapes::depth(runtime, 100) == 100);
  CHECK_THROWS("too deep", shapes::depth(runtime, -1));
  CHECK_THROWS("exit(3)", shapes::leave(runtime, 3));
}

void checkOptions() {
  falc::Options options;
  std::string printed;
  options.print = [&](std::string_view text) { printed += text; };
  std::optional<falc::Graph> survivor;
  {
    falc::Runtime runtime(options);
    survivor = roads(runtime);
    for (const falc::Point p : {1, 2}) shapes::greet(runtime, *survivor, "hello", p);
  }
  CHECK(printed == "hello 1, call 1\nhello 2, call 1\n" && survivor->targets()[0] == 1);
  options.device = "99";
  CHECK_THROWS("no device 99", falc::Runtime{options});
}

/// What a library must leave alone.
std::string surroundings() {
  std::string text;
  for (char** variable = environ; *variable != nullptr; ++variable)
    if (std::string_view(*variable).substr(0, 5) == "POCL_") text += *variable;
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  struct sigaction onBrokenPipe {};
  sigaction(SIGPIPE, nullptr, &onBrokenPipe);
  return text + std::to_string(CPU_COUNT(&cores)) + (onBrokenPipe.sa_handler == SIG_IGN ? " ignored" : "");
}

/// The last of three ranks stays out.
void checkRanks(const std::string& file) {
  CHECK_THROWS("MPI_Init", falc::runtimeOn(MPI_COMM_WORLD));
  int rank = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &rank);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank < 2 ? 0 : MPI_UNDEFINED, rank, &pair);
  if (rank < 2) {
    const std::string before = surroundings();
    falc::Runtime runtime = falc::runtimeOn(pair);
    checkPaths(runtime, file);
    const auto graph = roads(runtime);
    CHECK_THROWS("index 9", from(rank == 1 ? 9 : 0, runtime, graph));
    CHECK_THROWS("new runtime", from(0, runtime, graph));
    falc::Runtime fresh = falc::runtimeOn(pair);
    CHECK(from(0, fresh, roads(fresh)) == distances && surroundings() == before);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}

void timeCalls() {
  falc::Runtime runtime;
  const auto graph = roads(runtime);
  std::vector<double> micros;
  for (int call = 0; call < 1001; ++call) {
    const auto start = std::chrono::steady_clock::now();
    CHECK(from(0, runtime, graph) == distances);
    micros.push_back(
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  std::cout << "microseconds: first " << micros[0] << ", second " << micros[1];
  std::sort(micros.begin(), micros.end());
  std::cout << ", median " << micros[micros.size() / 2] << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "time";
  if (mode == "time") {
    timeCalls();
  } else if (mode == "ranks") {
    checkRanks(argv[2]);
  } else {
    const std::string before = surroundings();
    falc::Runtime runtime;
    checkPaths(runtime, argv[2]);
    checkGraphs(runtime);
    checkArguments(runtime);
    checkOptions();
    CHECK(surroundings() == before);
  }
  return failures == 0 ? 0 : 1;
}
