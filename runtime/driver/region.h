// How generated code describes a region, the parallel loops that one kernel runs, to the driver.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>

#include "runtime/partition/exchange_plan.h"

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
    Levels,       ///< the same, with room to sort the points by level
    InTiles,      ///< bounds, edges, scratch for sums of `itemBytes`, and the shift
    OutTiles,     ///< the same, for sums over out-neighbours
    PrivateBags,  ///< scratch for a collection of `itemBytes` for each worker
    Marks,        ///< scratch for a bit for each point and worker, clear between items
    Inbox,        ///< a collection of the slots that the last exchange changed
  };

  Kind kind = Kind::Graph;
  GraphData* graph = nullptr;
  Store* store = nullptr;
  unsigned parts = 0;
  size_t itemBytes = 0;

  // The rest matters only with several partitions.
  Reach reach = Reach::Neighbours;
  /// The parts that hold the edges into the partition's own points, from every slot.
  unsigned inbound = 0;
  /// The binding of the graph whose slots it goes by, or -1.
  int layout = -1;
  /// Whether kernels use the property's mirrors, and whether the step stores to them.
  bool mirrored = false;
  bool patched = false;

  Binding& reaching(Reach value) { return reach = value, *this; }
  Binding& withInbound(unsigned value) { return inbound = value, *this; }
  Binding& bySlotsOf(int graphBinding) { return layout = graphBinding, *this; }
  Binding& withMirrors() { return mirrored = true, *this; }
  Binding& withPatches() { return patched = true, *this; }

  bool writes() const { return kind == Kind::Writes || kind == Kind::Grows; }
};

/// How every region's state begins.
struct StateHead {
  bool partitioned;
  /// Whether the stage before the last exchange must run again.
  bool again;
  /// Only if the region has save points: the turns of a loop until it asks whether to stop, or 0 for never.
  unsigned turns;
};

/// What a step asks for when it names a negative stage: one of its plans, before that plan's stage or after
/// it.
struct ExchangeRequest {
  int plan;
  bool before;

  static ExchangeRequest of(int stage) { return {(-stage - 1) / 2, stage % 2 != 0}; }
  int stage() const { return -2 * plan - (before ? 1 : 2); }
};

struct RegionCall {
  const char* kernel = nullptr;
  /// The scalars that the region reads and writes.
  void* state = nullptr;
  size_t stateBytes = 0;
  const std::vector<ExchangePlan>* exchanges = nullptr;
  std::initializer_list<Binding> bindings;
  /// The save point at which it begins, or 0.
  int from = 0;
  /// A collective that says whether to stop at a save point; empty without checkpoints.
  std::function<bool()> mustStop = nullptr;

  const Binding& binding(size_t number) const { return bindings.begin()[number]; }
};

}  // namespace fal::rt
