// Points with their lists, wherever they lie, and on their way between ranks.
#pragma once

#include <functional>
#include <vector>

#include "runtime/comm/transport.h"
#include "runtime/graph/topology.h"

namespace fal::rt {

struct Row {
  int32_t point;
  int32_t degree;
  const int32_t* ends;
  const char* weights;
};

/// The out-edges of some points. Those of all ranks together hold each point once.
struct RowBlock {
  const Adjacency* lists = nullptr;
  int32_t count = 0;
  /// The index of each row and each end; without it, rows count from `first` and ends are indices.
  const int32_t* indexOfSlot = nullptr;
  int32_t first = 0;
  /// The rows of `lists` that come before these.
  int32_t skipped = 0;

  const int64_t* offsets() const { return lists->offsets.data() + skipped; }
  Row row(int32_t i, size_t weightBytes) const {
    const int64_t begin = offsets()[i];
    return {indexOfSlot != nullptr ? indexOfSlot[i] : first + i,
            static_cast<int32_t>(offsets()[i + 1] - begin), lists->ends.data() + begin,
            static_cast<const char*>(lists->weights.data()) + begin * weightBytes};
  }
  int32_t indexOf(int32_t end) const { return indexOfSlot != nullptr ? indexOfSlot[end] : end; }
};

/// A graph that is spread over the ranks.
struct SpreadGraph {
  /// Its points, flags and weight type; it need not have the lists.
  const Topology* header = nullptr;
  int64_t edges = 0;
  std::vector<RowBlock> blocks;
  Transport* transport = nullptr;

  size_t weightBytes() const { return sizeOf(header->weightType); }

  /// Calls `visit(block, row)` for each row of this rank.
  template <class Visitor>
  void forEachRow(Visitor&& visit) const {
    const size_t bytes = weightBytes();
    for (const RowBlock& block : blocks)
      for (int32_t i = 0; i < block.count; ++i) visit(block, block.row(i, bytes));
  }
};

/// Rows whose ends are indices, in the order of their points.
struct RoutedRows {
  /// For each of this rank's destinations.
  std::vector<std::vector<Row>> rows;
  /// What they point into, where that is not the graph's own memory.
  std::vector<Message> storage;
};

/// Destinations, such as partitions, in the order of their ranks.
struct Destinations {
  const std::vector<int>& rankOf;
  std::function<int(int32_t point)> of;
};

// Collectives.
/// Sends each row to the destination of its point.
RoutedRows routeRows(const SpreadGraph& graph, const Destinations& destinations);
/// Sends each edge to the destination of its far end: each gets the part of every row that leads to it.
RoutedRows routeEdges(const SpreadGraph& graph, const Destinations& destinations);
/// The whole graph's lists, on rank 0 or on every rank.
Adjacency gatherLists(const SpreadGraph& graph, bool everywhere);

}  // namespace fal::rt
