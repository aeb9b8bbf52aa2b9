// A graph's points and edges on the host, in index order.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "runtime/base/memory.h"
#include "runtime/base/scalar_type.h"
#include "runtime/ids/ids.h"

namespace fal::rt {

/// The neighbours of point `p` are `ends[offsets[p]]` up to `ends[offsets[p + 1]]`, in ascending order.
struct Adjacency {
  HostArray<int64_t> offsets;
  HostArray<int32_t> ends;
  /// One value of the graph's weight type for each of `ends`; empty if that type is None.
  Memory weights;
};

/// Visits the points in parallel, in ranges with about equal numbers of edges.
void parallelPoints(const Adjacency& adjacency, const std::function<void(int32_t, int32_t)>& visit);

/// An edge's index is its place in `out`. An undirected graph holds each edge in both directions with equal
/// weights, a loop once, and parallel edges in the same order at both ends.
struct Topology {
  int32_t points = 0;
  /// In a bipartite file, how many points are of the first kind (rows, users); they come first. Else 0.
  int32_t leftPoints = 0;
  bool undirected = false;
  /// Known to have no loops and no parallel edges.
  bool simple = false;
  ScalarType weightType = ScalarType::None;
  std::shared_ptr<const Ids> ids;
  Adjacency out;
  /// A flag for each point, or null if none has been deleted.
  std::shared_ptr<const HostArray<bool>> deleted = nullptr;
  /// Whether it has points that the program added.
  bool grown = false;

  int64_t edges() const { return static_cast<int64_t>(out.ends.size()); }
};

/// The graph's points, flags and ids, without its lists.
inline Topology headerOf(const Topology& graph) {
  return {graph.points, graph.leftPoints, graph.undirected, graph.simple, graph.weightType, graph.ids,
          {},           graph.deleted,    graph.grown};
}

}  // namespace fal::rt
