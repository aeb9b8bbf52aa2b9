// What the compiler has derived about the exchanges of a region.
#pragma once

#include <vector>

#include "runtime/base/scalar_type.h"
#include "runtime/driver/failure.h"

namespace fal::rt {

/// What a partition holds of a graph beside its own points and their edges.
enum class Reach { Neighbours, AllPoints, AllEdges };

/// How the partitions' writes to one thing are made one.
struct Merge {
  enum class Kind {
    Store,    ///< a changed value wins
    Flag,     ///< the value `flag` wins
    Update,   ///< each partition updates the value that the stage began with
    Partial,  ///< each updates the identity of `op`
    Append,
    Union,
  };
  enum class Op { Min, Max, Add, Multiply, Or, And, Xor };

  Kind kind = Kind::Store;
  /// The store's binding, or -1 and a place in the state.
  int binding = -1;
  size_t offset = 0;
  size_t bytes = 0;
  /// None if it is taken as bytes, or as a point's whole row.
  ScalarType type = ScalarType::None;
  int64_t flag = 0;
  Op op = Op::Min;
  const Site* overflow = nullptr;
};

/// When the partitions meet around a stage. Overlapped is BeforeAndAfter for a sweep whose boundary may run
/// first.
enum class Meeting { After, BeforeAndAfter, Overlapped, InTurns };

struct ExchangePlan {
  Meeting meeting = Meeting::After;
  /// The bindings of the point properties whose changes go from owners to mirrors.
  std::vector<int> broadcasts;
  /// The bindings of the graphs whose inboxes get the slots that changed.
  std::vector<int> activated;
  std::vector<Merge> merges;
  /// The binding of the graph that an overlapped stage sweeps.
  int swept = -1;
  /// If it is not 0, nothing is exchanged: the step goes on from this save point before, and may stop at it
  /// after.
  int savePoint = 0;
};

inline ExchangePlan atSavePoint(int number) { return {Meeting::After, {}, {}, {}, -1, number}; }

}  // namespace fal::rt
