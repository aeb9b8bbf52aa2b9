// Straightforward, work-efficient OpenMP versions of the programs in programs/ and of Falcon's.
//
// `openmp_peers NAME GRAPH.wsg SOURCE TRIALS ANSWER` prints the seconds of each trial, and writes each
// point's value to the file ANSWER as a double.
#include <algorithm>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace {

using Points = std::vector<int>;

struct Graph {
  int points = 0;
  std::vector<int64_t> offsets;
  std::vector<int> ends;
  std::vector<int> weights;

  int degree(int p) const { return static_cast<int>(offsets[p + 1] - offsets[p]); }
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
  Graph g = {static_cast<int>(sizes[1]), readValues<int64_t>(file, sizes[1] + 1), {}, {}};
  for (const auto& [end, weight] : readValues<std::pair<int, int>>(file, sizes[0])) {
    g.ends.push_back(end);
    g.weights.push_back(weight);
  }
  return g;
}

/// Stores `value` if it is better than what the place holds, and says whether it did.
template <class T, class Better>
bool improve(T& place, T value, Better better) {
  for (T old = place; better(value, old);)
    if (__atomic_compare_exchange(&place, &old, &value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return true;
  return false;
}

template <class T>
bool claim(T& place, T expected, T value) {
  return place == expected && __sync_bool_compare_and_swap(&place, expected, value);
}

/// Calls `visit(p, found)` for the points in parallel, and gives all that it adds to `found`.
template <class Visit>
Points gather(const Points& points, const Visit& visit) {
  Points all;
#pragma omp parallel if (points.size() > 64)
  {
    Points found;
#pragma omp for schedule(dynamic, 64) nowait
    for (const int p : points) visit(p, found);
#pragma omp critical
    all.insert(all.end(), found.begin(), found.end());
  }
  return all;
}

/// The far ends of those edges of the points that `follow(p, t, e)` accepts.
template <class Follow>
Points expand(const Graph& g, const Points& points, const Follow& follow) {
  return gather(points, [&](int p, Points& found) {
    for (int64_t e = g.offsets[p]; e < g.offsets[p + 1]; ++e)
      if (follow(p, g.ends[e], e)) found.push_back(g.ends[e]);
  });
}

Points allPoints(const Graph& g) {
  Points points(g.points);
  std::iota(points.begin(), points.end(), 0);
  return points;
}

/// Relaxes the edges of the points that changed, round by round.
template <class Offer>
void lowerInRounds(const Graph& g, std::vector<int>& value, Points changed, const Offer& offer) {
  std::vector<int> queuedIn(g.points, -1);
  for (int round = 0; !changed.empty(); ++round)
    changed = expand(g, changed, [&](int p, int t, int64_t e) {
      return improve(value[t], offer(value[p], e), std::less<>()) &&
             improve(queuedIn[t], round, std::greater<>());
    });
}

/// Raises the values, taking the points bucket by bucket as delta-stepping does.
template <class T, class Offer, class BucketOf>
std::vector<T> raiseInBuckets(const Graph& g, int source, T first, const Offer& offer,
                              const BucketOf& bucketOf) {
  std::vector<T> value(g.points);
  std::vector<T> visitedWith(g.points);
  value[source] = first;
  std::vector<Points> buckets = {{source}};
  for (size_t current = 0; current < buckets.size(); ++current)
    while (!buckets[current].empty()) {
      const Points raised = gather(std::exchange(buckets[current], {}), [&](int p, Points& found) {
        const T own = value[p];
        if (visitedWith[p] == own) return;
        visitedWith[p] = own;
        for (int64_t e = g.offsets[p]; e < g.offsets[p + 1]; ++e)
          if (improve(value[g.ends[e]], offer(own, g.weights[e]), std::greater<>()))
            found.push_back(g.ends[e]);
      });
      for (const int t : raised) {
        const size_t bucket = std::max(bucketOf(value[t]), current);
        buckets.resize(std::max(buckets.size(), bucket + 1));
        buckets[bucket].push_back(t);
      }
    }
  return value;
}

/// The weights of the generated graphs go up to this.
constexpr int heaviest = 1000;

std::vector<int> widestPath(const Graph& g, int source) {
  return raiseInBuckets(
      g, source, INT_MAX, [](int width, int weight) { return std::min(width, weight); },
      [](int width) { return static_cast<size_t>(heaviest - std::min(width, heaviest)); });
}

std::vector<double> reliablePath(const Graph& g, int source) {
  // The usual width of a bucket: some typical weights, over the degree.
  const double delta = (g.offsets.back() < 8L * g.points ? 2000 : 4) / 10000.0;
  return raiseInBuckets(
      g, source, 1.0, [](double chance, int weight) { return chance * (1 - weight / 10000.0); },
      [&](double chance) { return static_cast<size_t>(-std::log(chance) / delta); });
}

/// Gives each point that is found `mark(p, level)`, where `p` is the point that found it.
template <class Mark>
std::vector<int> search(const Graph& g, int source, int first, const Mark& mark) {
  std::vector<int> value(g.points, -1);
  value[source] = first;
  Points frontier = {source};
  for (int level = 1; !frontier.empty(); ++level)
    frontier =
        expand(g, frontier, [&](int p, int t, int64_t) { return claim(value[t], -1, mark(p, level)); });
  return value;
}

std::vector<int> bfsParents(const Graph& g, int source) {
  return search(g, source, source, [](int p, int) { return p; });
}

std::vector<int> bfsLevels(const Graph& g, int source) {
  return search(g, source, 0, [](int, int level) { return level; });
}

std::vector<int> bellmanFord(const Graph& g, int source) {
  std::vector<int> distance(g.points, INT_MAX);
  distance[source] = 0;
  lowerInRounds(g, distance, {source}, [&](int own, int64_t e) { return own + g.weights[e]; });
  return distance;
}

std::vector<int> labelComponents(const Graph& g, int /*source*/) {
  std::vector<int> label = allPoints(g);
  lowerInRounds(g, label, label, [](int own, int64_t) { return own; });
  return label;
}

/// Sets each point's `result` to `finish(p, sum)` of its neighbours' values.
template <class Finish>
void sumNeighbours(const Graph& g, const std::vector<double>& values, std::vector<double>& result,
                   const Finish& finish) {
#pragma omp parallel for schedule(dynamic, 1024)
  for (int p = 0; p < g.points; ++p) {
    double sum = 0;
    for (int64_t e = g.offsets[p]; e < g.offsets[p + 1]; ++e) sum += values[g.ends[e]];
    result[p] = finish(p, sum);
  }
}

std::vector<double> personalRank(const Graph& g, int source) {
  constexpr double damping = 0.85;
  std::vector<double> rank(g.points);
  std::vector<double> share(g.points);
  rank[source] = 1;
  for (int round = 0; round < 20; ++round) {
#pragma omp parallel for
    for (int p = 0; p < g.points; ++p) share[p] = damping * rank[p] / std::max(g.degree(p), 1);
    sumNeighbours(g, share, rank, [&](int p, double sum) { return p == source ? sum + 1 - damping : sum; });
  }
  return rank;
}

std::vector<double> hits(const Graph& g, int /*source*/) {
  std::vector<double> score(g.points, 1);
  std::vector<double> next(g.points);
  for (int halfRound = 0; halfRound < 20; ++halfRound) {
    sumNeighbours(g, score, next, [](int, double sum) { return sum; });
    double squares = 0;
#pragma omp parallel for reduction(+ : squares)
    for (int p = 0; p < g.points; ++p) squares += next[p] * next[p];
    const double length = std::sqrt(squares);
#pragma omp parallel for
    for (int p = 0; p < g.points; ++p) score[p] = next[p] / length;
  }
  return score;
}

/// Fal's `hash`, so that both sides choose the same set.
uint64_t priorityOf(uint64_t x) {
  x += 0x9e3779b97f4a7c15U;
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31U);
}

std::vector<int> independentSet(const Graph& g, int /*source*/) {
  enum { Undecided, In, Out };
  std::vector<int> state(g.points, Undecided);
  for (Points left = allPoints(g); !left.empty();) {
    const Points winners = gather(left, [&](int p, Points& found) {
      const auto beats = [&](int t) { return state[t] == Undecided && priorityOf(t) < priorityOf(p); };
      if (std::none_of(g.ends.data() + g.offsets[p], g.ends.data() + g.offsets[p + 1], beats))
        found.push_back(p);
    });
    gather(winners, [&](int p, Points&) {
      state[p] = In;
      for (int64_t e = g.offsets[p]; e < g.offsets[p + 1]; ++e) state[g.ends[e]] = Out;
    });
    left = gather(left, [&](int p, Points& found) {
      if (state[p] == Undecided) found.push_back(p);
    });
  }
  return state;
}

std::vector<int> topologicalLevels(const Graph& g, int /*source*/) {
  std::vector<int> waiting(g.points);
  std::vector<int> level(g.points);
  Points ready = gather(allPoints(g), [&](int p, Points& found) {
    waiting[p] = static_cast<int>(std::count_if(
        g.ends.data() + g.offsets[p], g.ends.data() + g.offsets[p + 1], [&](int u) { return u < p; }));
    if (waiting[p] == 0) found.push_back(p);
  });
  for (int round = 1; !ready.empty(); ++round)
    ready = expand(g, ready, [&](int p, int t, int64_t) {
      if (t <= p || __sync_sub_and_fetch(&waiting[t], 1) != 0) return false;
      level[t] = round;
      return true;
    });
  return level;
}

using Timed = std::function<std::vector<double>(const Graph&, int source, int trials)>;

template <class T>
Timed timed(std::vector<T> (*program)(const Graph&, int)) {
  return [program](const Graph& g, int source, int trials) {
    std::vector<T> values;
    for (int trial = 0; trial < trials; ++trial) {
      const auto start = std::chrono::steady_clock::now();
      values = program(g, source);
      std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << '\n';
    }
    return std::vector<double>(values.begin(), values.end());
  };
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, Timed> programs = {
      {"widest_path", timed(widestPath)},         {"reliable_path", timed(reliablePath)},
      {"bfs_parents", timed(bfsParents)},         {"label_components", timed(labelComponents)},
      {"personal_rank", timed(personalRank)},     {"hits", timed(hits)},
      {"independent_set", timed(independentSet)}, {"topological_levels", timed(topologicalLevels)},
      {"bfs_levels", timed(bfsLevels)},           {"bellman_ford", timed(bellmanFord)}};
  try {
    if (argc != 6 || programs.count(argv[1]) == 0)
      throw std::runtime_error("usage: openmp_peers NAME GRAPH.wsg SOURCE TRIALS ANSWER");
    const std::vector<double> values =
        programs.at(argv[1])(readGraph(argv[2]), std::stoi(argv[3]), std::stoi(argv[4]));
    std::ofstream answer(argv[5], std::ios::binary);
    if (!answer.write(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)).flush())
      throw std::runtime_error("cannot write the answer");
  } catch (const std::exception& error) {
    std::cerr << "openmp_peers: error: " << error.what() << '\n';
    return 1;
  }
}
