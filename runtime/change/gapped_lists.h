// One side of a changing graph: sorted lists with room between them.
#pragma once

#include <vector>

#include "runtime/graph/topology.h"
#include "runtime/kernels/layout.h"

namespace fal::rt {

/// Hears what happens to the arrays, of which devices may hold copies.
class ArrayWatcher {
 public:
  virtual ~ArrayWatcher() = default;
  /// Some array is about to get other memory or another size.
  virtual void willMove() = 0;
  virtual void wrote(const Memory& memory, size_t first, size_t bytes) = 0;
};

/// An entry of the list of `from`.
struct Arc {
  int32_t from;
  int32_t to;
  int64_t edge;
  /// In its first bytes.
  uint64_t weight;
};

/// Arcs to put in, which follow their parallel ones in this order, and arcs to take out.
struct ListChanges {
  std::vector<Arc> added;
  std::vector<Arc> removed;

  size_t size() const { return added.size() + removed.size(); }
  ListChanges reversed() const;
};

/// Lists with or without gaps, to read from.
struct ListsView {
  int32_t points = 0;
  /// 1 if each point has two bounds of its own.
  int shift = 0;
  const int64_t* bounds = nullptr;
  const int32_t* ends = nullptr;
  const void* weights = nullptr;
  /// Null if an arc is its edge.
  const int64_t* edges = nullptr;

  int64_t begin(int64_t p) const { return bounds[p << shift]; }
  int64_t end(int64_t p) const { return bounds[(p << shift) + 1]; }
};

ListsView asView(const Adjacency& adjacency, int32_t points, const int64_t* edges = nullptr);

class GappedLists {
 public:
  /// `records` tell the arcs of deleted edges from others, and may be null if none is removed.
  GappedLists(const ListsView& lists, size_t weightBytes, const ListChanges& changes = {},
              const fal_edge_record* records = nullptr);

  ListsView view() const {
    return {points_, 1, bounds_.data(), ends_.data(), weights_.data(), edges_.data()};
  }
  const Memory& bounds() const { return bounds_.memory(); }
  const Memory& ends() const { return ends_.memory(); }
  const Memory& weights() const { return weights_; }
  const Memory& edges() const { return edges_.memory(); }
  /// No list is longer.
  int32_t maxDegree() const { return maxDegree_; }

  void addPoint(ArrayWatcher& watcher);
  /// A few changes cost what their lists hold. Many, or a lack of room, have all lists laid out afresh.
  void apply(ListChanges& changes, const fal_edge_record* records, ArrayWatcher& watcher);
  /// The lists without gaps, and the edge at each of their arcs.
  Adjacency packed() const;
  HostArray<int64_t> packedEdges() const;

 private:
  using Run = std::pair<const Arc*, const Arc*>;

  int64_t& begin(int64_t p) const { return bounds_[2 * p]; }
  int64_t& end(int64_t p) const { return bounds_[2 * p + 1]; }
  void copy(int64_t to, const ListsView& lists, int64_t from, int64_t count) const;
  void put(int64_t place, const Arc& arc) const;
  void noteDegree(int64_t degree);

  bool hasRoomFor(const std::vector<Arc>& added) const;
  void remove(Run arcs, const fal_edge_record* records, ArrayWatcher& watcher);
  void insert(Run arcs, ArrayWatcher& watcher);
  void report(int32_t point, int64_t first, int64_t last, ArrayWatcher& watcher) const;

  int32_t points_;
  size_t weightBytes_;
  HostArray<int64_t> bounds_;
  /// How far each list may grow where it is.
  HostArray<int64_t> ceilings_;
  HostArray<int32_t> ends_;
  Memory weights_;
  HostArray<int64_t> edges_;
  int64_t arcs_ = 0;
  /// Where the next list that has outgrown its place goes.
  int64_t used_ = 0;
  int32_t maxDegree_ = 0;
};

}  // namespace fal::rt
