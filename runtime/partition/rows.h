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
  /// Whether nothing reads the lists once they have been dealt out.
  bool disposable = false;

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

/// Rows whose ends are indices, in the order of their points. Most often nearly all are one run of a block,
/// and take no memory here.
class Rows {
 public:
  size_t size() const { return listed_.size() + run_.count; }
  Row operator[](size_t i) const {
    if (i < beforeRun_) return listed_[i];
    const size_t place = i - beforeRun_;
    return place < static_cast<size_t>(run_.count) ? run_.row(static_cast<int32_t>(place), weightBytes_)
                                                   : listed_[i - run_.count];
  }
  template <class Visitor>
  void forEach(Visitor&& visit) const {
    for (size_t i = 0; i < size(); ++i) visit((*this)[i]);
  }

  void add(const Row& row) { listed_.push_back(row); }
  /// A row of a block whose ends are indices.
  void add(const RowBlock& block, const Row& row, size_t weightBytes);
  /// After the last `add`.
  void sort();
  /// Says that the lists of the rows from `first` up to `last` will not be read again.
  void discard(size_t first, size_t last) const;

 private:
  std::vector<Row> listed_;
  RowBlock run_;
  size_t beforeRun_ = 0;
  size_t weightBytes_ = 0;
};

struct RoutedRows {
  /// For each of this rank's destinations.
  std::vector<Rows> rows;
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
