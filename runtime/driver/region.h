// How generated code describes a region, the parallel loops that one kernel runs, to the driver.
#pragma once

#include <cstddef>
#include <initializer_list>

#include "runtime/driver/failure.h"

namespace fal::rt {

class GraphData;
class Store;

/// One thing that a region uses, and the kernel's arguments for it.
struct Binding {
  enum class Kind {
    Graph,        ///< each of `parts`, then its shape
    Reads,        ///< the store
    Writes,       ///< the store
    Grows,        ///< the store, which the region may add to
    Candidates,   ///< scratch for a frontier over the graph
    InTiles,      ///< bounds, edges, scratch for sums of `itemBytes`, and the shift
    OutTiles,     ///< the same, for sums over out-neighbours
    PrivateBags,  ///< scratch for a collection of `itemBytes` for each worker
    Marks,        ///< scratch for a bit for each point and worker, clear between items
  };

  Kind kind = Kind::Graph;
  GraphData* graph = nullptr;
  Store* store = nullptr;
  unsigned parts = 0;
  size_t itemBytes = 0;
};

struct RegionCall {
  const char* kernel = nullptr;
  /// The scalars that the region reads and writes.
  void* state = nullptr;
  size_t stateBytes = 0;
  std::initializer_list<Binding> bindings;
};

}  // namespace fal::rt
