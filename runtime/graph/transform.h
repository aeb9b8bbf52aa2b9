// Graphs and arrays derived from a graph. Points keep their ids.
#pragma once

#include "runtime/graph/topology.h"

namespace fal::rt {

class Team;

/// The in-edges, with weights if the graph has them. Parallel edges keep their order.
Adjacency transposed(const Topology& graph);
/// The edge at each place of `transposed(graph)`. On an undirected graph that is each edge's twin.
HostArray<int64_t> inEdgeIndices(const Topology& graph);
/// The source of each edge.
HostArray<int32_t> edgeSources(const Topology& graph);
/// The source of one edge, by binary search.
int32_t sourceOf(const Adjacency& adjacency, int64_t edge);
/// The number of edges, with an undirected one counted once.
int64_t countEdgesOnce(const Topology& graph);

/// For each edge of `rebuilt`, the edge of `graph` with the same ends and weight, or else the first that was
/// merged into it, or else -1.
HostArray<int64_t> originalEdges(const Topology& graph, const Topology& rebuilt);

/// Gives each edge a reverse of equal weight if it has none.
Topology madeUndirected(const Topology& graph);
/// The same, but a graph that has every reverse already keeps its arrays, and its order of parallel edges.
Topology madeUndirected(Topology&& graph);
/// The same, of a graph whose rows are spread over the ranks of `team`.
Topology madeUndirected(Topology&& graph, Team& team);
/// Drops loops and keeps the lightest of parallel edges.
Topology madeSimple(const Topology& graph);
/// Sums parallel edges. Throws Error if an integer sum overflows.
Topology withMergedEdges(const Topology& graph);
/// The directed graph of the edges for which `keep` is true.
Topology subgraphOf(const Topology& graph, const bool* keep);
/// Closes the holes that deleted points have left, so later points get lower indices.
Topology withoutHoles(const Topology& graph);

}  // namespace fal::rt
