// One rank's share of a graph as it was read.
#pragma once

#include <string>
#include <vector>

#include "runtime/comm/transport.h"
#include "runtime/io/read/read_graph.h"

namespace fal::rt {

/// The out-edges of a run of points. The ranks' runs follow each other, and may be empty.
struct Slab {
  /// The points, flags and ids are the whole graph's, on every rank. Row i of `out` is the point
  /// `firstPoints[rank] + i`; its offsets begin at 0, and its ends are indices.
  Topology rows;
  /// For each rank, and then the number of points.
  std::vector<int32_t> firstPoints;
  /// Of the whole graph, an undirected edge twice.
  int64_t edges = 0;
};

/// Reads a graph on all ranks together. Each reads its share of a .falg file, or of uncompressed text with an
/// edge or a point's edges on each line, if all see the same file. Otherwise rank 0 reads and gets all rows.
/// Every rank throws the Error that one process would.
Slab readSlab(const std::string& path, const ReadOptions& options, Transport& transport);

}  // namespace fal::rt
