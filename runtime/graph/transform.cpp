#include "runtime/graph/transform.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <type_traits>
#include <vector>

#include "runtime/base/error.h"
#include "runtime/base/parallel.h"
#include "runtime/graph/edge_exchange.h"
#include "runtime/graph/weights.h"

namespace fal::rt {
namespace {

/// Writes the sources of the edges from `begin` up to `end`.
template <class Index>
void fillSources(const Adjacency& out, int64_t begin, int64_t end, Index* sources) {
  int32_t point = sourceOf(out, begin);
  for (int64_t e = begin; e < end; ++point) {
    const int64_t stop = std::min(out.offsets[point + 1], end);
    sources = std::fill_n(sources, stop - e, static_cast<Index>(point));
    e = stop;
  }
}

/// The in-edges, each carrying `payloadSize` bytes that `fill(begin, end, to)` gives for a range of edges.
Adjacency reversed(const Topology& graph, Team& team, size_t payloadSize,
                   const std::function<void(int64_t, int64_t, void*)>& fill) {
  const auto step = static_cast<int64_t>(edgesPerBlock(graph.edges()));
  return groupAtOwners(team, graph.points, payloadSize, (graph.edges() + step - 1) / step, [&](size_t index) {
    const int64_t begin = static_cast<int64_t>(index) * step;
    const int64_t end = std::min(graph.edges(), begin + step);
    EdgeBlock block = blockFor(end - begin, payloadSize);
    std::copy(graph.out.ends.begin() + begin, graph.out.ends.begin() + end, block.sources.begin());
    fillSources(graph.out, begin, end, block.targets.data());
    if (payloadSize > 0) fill(begin, end, block.weights.data());
    return block;
  });
}

Adjacency transposed(const Topology& graph, Team& team) {
  const WeightView weights(graph.out.weights, sizeOf(graph.weightType));
  return reversed(graph, team, weights.size, [&](int64_t begin, int64_t end, void* to) {
    std::copy(weights[begin], weights[end], static_cast<char*>(to));
  });
}

using Lighter = bool (*)(const char*, const char*);

/// A strict order even if a program has stored NaN, which comes last.
Lighter lighterOf(ScalarType type) {
  if (type == ScalarType::None) return [](const char*, const char*) { return false; };
  return withType(type, [](auto zero) -> Lighter {
    return [](const char* left, const char* right) {
      const auto a = loadAs<decltype(zero)>(left);
      const auto b = loadAs<decltype(zero)>(right);
      return a < b || (std::isnan(b) && !std::isnan(a));
    };
  });
}

/// Adds up `count` weights, and says whether the sum fits their type.
bool sumWeights(ScalarType type, const char* weights, int64_t count, void* result) {
  return withType(type, [&](auto zero) {
    using Weight = decltype(zero);
    __extension__ using Sum = std::conditional_t<std::is_integral_v<Weight>, __int128, double>;
    Sum sum = 0;
    for (int64_t i = 0; i < count; ++i) sum += loadAs<Weight>(weights + i * sizeof(Weight));
    const auto narrow = static_cast<Weight>(sum);
    std::memcpy(result, &narrow, sizeof narrow);
    return !std::is_integral_v<Weight> || static_cast<Sum>(narrow) == sum;
  });
}

/// Walks over a point's edges, one group of parallel edges at a time.
class Groups {
 public:
  Groups(const Adjacency& adjacency, size_t weightSize, int32_t point)
      : ends_(adjacency.ends.data()),
        weights_(adjacency.weights, weightSize),
        next_(adjacency.offsets[point]),
        stop_(adjacency.offsets[point + 1]) {}

  /// No point has the largest index, so it stands for the end.
  static constexpr int32_t done = INT32_MAX;
  int32_t neighbour() const { return next_ < stop_ ? ends_[next_] : done; }

  /// Moves past the edges to `end`, if they are next, and counts them.
  int64_t take(int32_t end) {
    taken_ = next_;
    while (neighbour() == end) ++next_;
    return next_ - taken_;
  }
  const char* takenWeight(int64_t i) const { return weights_[taken_ + i]; }

 private:
  const int32_t* ends_;
  WeightView weights_;
  int64_t next_;
  int64_t stop_;
  int64_t taken_ = 0;
};

/// Takes the edges of a derived graph; with no arrays yet, it only counts them.
struct Emitter {
  int32_t* ends;
  WeightView weights;
  int64_t next;

  /// An edge that is not `kept` is written and then overwritten, so one that is must follow.
  void operator()(int32_t end, const void* weight, bool kept = true) {
    if (ends != nullptr) {
      ends[next] = end;
      weights.set(next, weight);
    }
    next += kept ? 1 : 0;
  }
};

/// A graph like `graph` with the edges that `emitEdges(point, emitter)` gives. It is called twice for each
/// point, so that the arrays are made at their exact size.
template <class EmitEdges>
Topology derived(const Topology& graph, const EmitEdges& emitEdges) {
  Topology result = headerOf(graph);
  Adjacency& out = result.out;
  const size_t weightSize = sizeOf(graph.weightType);
  const auto pass = [&](bool counting) {
    parallelPoints(graph.out, [&](int32_t first, int32_t last) {
      for (int32_t p = first; p < last; ++p) {
        Emitter emit{out.ends.data(), WeightView(out.weights, weightSize), counting ? 0 : out.offsets[p]};
        emitEdges(p, emit);
        if (counting) out.offsets[p + 1] = emit.next;
      }
    });
  };
  out.offsets = HostArray<int64_t>(static_cast<size_t>(graph.points) + 1);
  pass(true);
  std::partial_sum(out.offsets.begin(), out.offsets.end(), out.offsets.begin());
  out.ends = HostArray<int32_t>(out.offsets[graph.points]);
  if (weightSize > 0) out.weights = Memory(out.ends.size() * weightSize);
  pass(false);
  return result;
}

std::vector<const char*> sortedWeights(const Groups& group, int64_t count, Lighter lighter) {
  std::vector<const char*> weights(count);
  for (int64_t i = 0; i < count; ++i) weights[i] = group.takenWeight(i);
  std::sort(weights.begin(), weights.end(), lighter);
  return weights;
}

/// Each weight occurs as often as in the direction that has more of it. They come lightest first, which is
/// the same order at both ends.
void emitUnion(Groups out, Groups in, Lighter lighter, Emitter& emit) {
  for (int32_t end = 0; (end = std::min(out.neighbour(), in.neighbour())) != Groups::done;) {
    const int64_t outCount = out.take(end);
    const int64_t inCount = in.take(end);
    if (outCount + inCount == 1) {
      emit(end, outCount == 1 ? out.takenWeight(0) : in.takenWeight(0));
    } else if (emit.weights.size == 0) {
      for (int64_t i = std::max(outCount, inCount); i > 0; --i) emit(end, out.takenWeight(0));
    } else if (outCount == 1 && inCount == 1) {
      const auto [light, heavy] = std::minmax({out.takenWeight(0), in.takenWeight(0)}, lighter);
      emit(end, light);
      if (lighter(light, heavy)) emit(end, heavy);
    } else {
      const auto forward = sortedWeights(out, outCount, lighter);
      const auto backward = sortedWeights(in, inCount, lighter);
      std::vector<const char*> both;
      std::set_union(forward.begin(), forward.end(), backward.begin(), backward.end(),
                     std::back_inserter(both), lighter);
      for (const char* weight : both) emit(end, weight);
    }
  }
}

Topology unitedWith(const Topology& graph, const Adjacency& in) {
  const size_t weightSize = sizeOf(graph.weightType);
  const Lighter lighter = lighterOf(graph.weightType);
  Topology result = derived(graph, [&](int32_t p, Emitter& emit) {
    emitUnion(Groups(graph.out, weightSize, p), Groups(in, weightSize, p), lighter, emit);
  });
  result.undirected = true;
  // Opposite edges of different weights have become parallel ones.
  result.simple = graph.simple && (graph.undirected || weightSize == 0);
  return result;
}

bool sameBytes(const Memory& a, const Memory& b) {
  return a.size() == b.size() && (a.size() == 0 || std::memcmp(a.data(), b.data(), a.size()) == 0);
}

}  // namespace

Adjacency transposed(const Topology& graph) {
  Team alone;
  return transposed(graph, alone);
}

HostArray<int64_t> inEdgeIndices(const Topology& graph) {
  Team alone;
  Adjacency in = reversed(graph, alone, sizeof(int64_t), [](int64_t begin, int64_t end, void* to) {
    std::iota(static_cast<int64_t*>(to), static_cast<int64_t*>(to) + (end - begin), begin);
  });
  in.ends = {};
  // From the end and in steps, so that the indices are never all held twice.
  HostArray<int64_t> indices(graph.edges());
  for (size_t end = indices.size(); end > 0;) {
    const size_t begin = end - std::min(end, size_t{1} << 20);
    std::copy_n(static_cast<const int64_t*>(in.weights.data()) + begin, end - begin, indices.data() + begin);
    in.weights.shrink(begin * sizeof(int64_t));
    end = begin;
  }
  return indices;
}

HostArray<int32_t> edgeSources(const Topology& graph) {
  HostArray<int32_t> sources(graph.edges());
  parallelRanges(sources.size(), size_t{1} << 19, [&](size_t begin, size_t end) {
    fillSources(graph.out, static_cast<int64_t>(begin), static_cast<int64_t>(end), sources.data() + begin);
  });
  return sources;
}

int32_t sourceOf(const Adjacency& adjacency, int64_t edge) {
  const auto& offsets = adjacency.offsets;
  return static_cast<int32_t>(std::upper_bound(offsets.begin(), offsets.end(), edge) - offsets.begin() - 1);
}

int64_t countEdgesOnce(const Topology& graph) {
  if (!graph.undirected) return graph.edges();
  int64_t count = 0;
  for (int32_t p = 0; p < graph.points; ++p) {
    const int32_t* first = graph.out.ends.data() + graph.out.offsets[p];
    const int32_t* last = graph.out.ends.data() + graph.out.offsets[p + 1];
    count += last - std::lower_bound(first, last, p);
  }
  return count;
}

Topology madeUndirected(const Topology& graph) { return unitedWith(graph, transposed(graph)); }

Topology madeUndirected(Topology&& graph) {
  Team alone;
  return madeUndirected(std::move(graph), alone);
}

Topology madeUndirected(Topology&& graph, Team& team) {
  const Adjacency in = transposed(graph, team);
  const Adjacency& out = graph.out;
  const bool same = sameBytes(in.offsets.memory(), out.offsets.memory()) &&
                    sameBytes(in.ends.memory(), out.ends.memory()) && sameBytes(in.weights, out.weights);
  if (team.any(!same)) return unitedWith(graph, in);
  graph.undirected = true;
  return std::move(graph);
}

Topology madeSimple(const Topology& graph) {
  const size_t weightSize = sizeOf(graph.weightType);
  const Lighter lighter = lighterOf(graph.weightType);
  Topology result = derived(graph, [&](int32_t p, Emitter& emit) {
    Groups groups(graph.out, weightSize, p);
    for (int32_t end = 0; (end = groups.neighbour()) != Groups::done;) {
      const int64_t count = groups.take(end);
      const char* lightest = groups.takenWeight(0);
      for (int64_t i = 1; i < count; ++i) lightest = std::min({lightest, groups.takenWeight(i)}, lighter);
      if (end != p) emit(end, lightest);
    }
  });
  result.simple = true;
  return result;
}

Topology withMergedEdges(const Topology& graph) {
  const size_t weightSize = sizeOf(graph.weightType);
  return derived(graph, [&](int32_t p, Emitter& emit) {
    Groups groups(graph.out, weightSize, p);
    for (int32_t end = 0; (end = groups.neighbour()) != Groups::done;) {
      const int64_t count = groups.take(end);
      uint64_t sum = 0;
      if (weightSize > 0 && !sumWeights(graph.weightType, groups.takenWeight(0), count, &sum)) {
        throw Error("the sum of the parallel edges from " + idOf(graph.ids.get(), p) + " to " +
                    idOf(graph.ids.get(), end) + " overflows the weight type; use a wider one");
      }
      emit(end, &sum);
    }
  });
}

Topology subgraphOf(const Topology& graph, const bool* keep) {
  const WeightView weights(graph.out.weights, sizeOf(graph.weightType));
  Topology result = derived(graph, [&](int32_t p, Emitter& emit) {
    const int64_t begin = graph.out.offsets[p];
    int64_t end = graph.out.offsets[p + 1];
    while (end > begin && !keep[end - 1]) --end;
    // A branch on each mark would often go the wrong way.
    for (int64_t e = begin; e < end; ++e) emit(graph.out.ends[e], weights[e], keep[e]);
  });
  result.undirected = false;
  return result;
}

Topology withoutHoles(const Topology& graph) {
  std::vector<int32_t> kept;
  const HostArray<int32_t> indices(graph.points);
  for (int32_t p = 0; p < graph.points; ++p) {
    indices[p] = static_cast<int32_t>(kept.size());
    if (!(*graph.deleted)[p]) kept.push_back(p);
  }
  Topology result = headerOf(graph);
  result.points = static_cast<int32_t>(kept.size());
  result.leftPoints =
      static_cast<int32_t>(std::lower_bound(kept.begin(), kept.end(), graph.leftPoints) - kept.begin());
  result.ids = graph.ids->only(kept);
  result.deleted = nullptr;
  result.out = {HostArray<int64_t>(kept.size() + 1), graph.out.ends.copy(), graph.out.weights.copy()};
  for (size_t p = 0; p < kept.size(); ++p) result.out.offsets[p + 1] = graph.out.offsets[kept[p] + 1];
  for (int32_t& end : result.out.ends) end = indices[end];
  return result;
}

}  // namespace fal::rt
