// The edges of a changing graph by their indices, which stay the same while their arcs move.
#pragma once

#include <deque>

#include "runtime/base/bytes.h"
#include "runtime/change/gapped_lists.h"

namespace fal::rt {

/// Edges are numbered as kernels/graph.h describes.
class EdgeLedger {
 public:
  /// For a graph whose arcs are its edges.
  EdgeLedger(const Topology& graph, ArrayWatcher& watcher);
  EdgeLedger(const EdgeLedger& other, ArrayWatcher& watcher);
  EdgeLedger(ByteReader& saved, ArrayWatcher& watcher);
  void save(std::string& bytes) const;

  int64_t count() const { return indices_ - holes(); }
  int64_t holes() const { return static_cast<int64_t>(vacant_.size()); }
  const HostArray<fal_edge_record>& records() const { return records_; }
  /// The edges in no set order, which is that of their indices until one is deleted.
  const HostArray<int64_t>& list();

  int64_t add(int32_t source, int32_t target);
  void remove(int64_t edge);

 private:
  void setListed(int64_t place, int64_t edge);
  void makeRoomForOne();

  ArrayWatcher& watcher_;
  int64_t indices_;
  HostArray<fal_edge_record> records_;
  /// The indices of deleted edges, oldest first.
  std::deque<int64_t> vacant_;
  /// Kept from when they are first asked for: the list, and the place of each index in it.
  HostArray<int64_t> list_;
  HostArray<int64_t> places_;
};

}  // namespace fal::rt
