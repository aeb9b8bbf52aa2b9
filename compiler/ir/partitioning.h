// What the partitions of a region hold, and what they exchange.
#pragma once

#include <map>
#include <optional>

#include "compiler/ir/module.h"

namespace fal::ir {

/// What a partition holds of a graph beside its own points and their edges.
enum class Reach { Neighbours, AllPoints, AllEdges };

struct GraphHolding {
  Reach reach = Reach::Neighbours;
  std::string reason;
  /// The side on which every slot has a list, of its edges that lead to the partition's own points.
  std::optional<Direction> inbound;
};

/// How the partitions' writes to a scalar of the state, or to an object, are made one.
struct Merge {
  enum class Kind {
    Store,    ///< a changed value wins
    Flag,     ///< the value `flag` wins
    Update,   ///< each updates the value that the loop began with
    Partial,  ///< each updates the identity of `op`, since nothing looks
    Append,
    Union,
  };

  Var* var = nullptr;
  Kind kind = Kind::Store;
  /// Of each scalar in it; Void if it is taken as bytes, or as whole rows.
  Type type;
  UpdateOp op = UpdateOp::Min;
  int64_t flag = 0;
  SourceRange range;
};

/// A step asks for it with a RunStage of a negative number, before its stage or after it.
struct ExchangePlan {
  /// 0 if the plan belongs to no stage.
  int stage = 0;
  std::vector<Merge> merges;
  /// The point properties whose changed values go from owners to mirrors.
  std::vector<Var*> broadcasts;
  /// The graphs whose changed points a receiving stage is to get.
  std::vector<Var*> activated;
  /// Why partitions must take turns, if they must.
  std::string whyTurns;
  bool meetsBefore = false;
  /// The loop's graph, if its boundary may run first, and be sent while the interior runs.
  Var* overlapped = nullptr;
  bool visitsMirrors = false;
  /// Whether the stage runs again while a partition has candidates left.
  bool repeats = false;
  /// If it is not 0, nothing is exchanged: the step may stop for a checkpoint there, or go on from one.
  int savePoint = 0;
};

struct Partitioning {
  std::map<const Var*, GraphHolding> graphs;
  std::vector<ExchangePlan> plans;
  /// The point properties whose mirrors are used, and those that the step writes.
  std::set<const Var*> mirrored;
  std::set<const Var*> patched;
  /// For each graph, the collection in which the driver lists the slots that an exchange changed.
  std::map<const Var*, Var*> inboxes;

  GraphHolding of(const Var* graph) const {
    const auto found = graphs.find(graph);
    return found != graphs.end() ? found->second : GraphHolding{};
  }
};

}  // namespace fal::ir
