// The ranks that read one graph together. Meanwhile each has a Topology of all points, in which only the rows
// of its own run have edges.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/base/error.h"
#include "runtime/comm/transport.h"

namespace fal::rt {

/// Thrown on all ranks at once where only one can read the file.
class CannotShare : public std::exception {};

/// All ranks make the same calls in the same order, until one throws: the others' next call then throws too.
class Team {
 public:
  /// One process alone.
  Team() = default;
  explicit Team(Transport& transport);

  int rank() const { return alone() ? 0 : transport_->rank(); }
  int size() const { return alone() ? 1 : transport_->size(); }
  bool alone() const { return transport_ == nullptr; }
  void requireAlone() const {
    if (!alone()) throw CannotShare();
  }

  /// Runs `work`. If it fails on any rank, all throw the Error of the first of those.
  void run(const std::function<void()>& work);

  int64_t sum(int64_t own);
  int64_t max(int64_t own);
  bool any(bool own) { return max(own ? 1 : 0) > 0; }
  /// Each rank's message.
  std::vector<Message> allGather(Message own);
  /// Takes a message for each rank, and gives one from each.
  std::vector<Message> allToAll(std::vector<Message> outgoing);
  /// Replaces each word by the combination of all ranks' words at its place.
  void combine(uint64_t* words, size_t count, uint64_t (*combined)(uint64_t, uint64_t));

  /// Gives each rank a run of points with about the same work. `workBefore(p)` rises with p, up to `points`.
  void dealPoints(int32_t points, const std::function<uint64_t(int32_t)>& workBefore);
  /// The first point of each rank, and then the number of points.
  const std::vector<int32_t>& firstPoints() const { return firstPoints_; }

  /// The graph will be made undirected, so edges are work for their targets' ranks too.
  bool expectsReverses = false;

 private:
  /// Meets the other ranks, and throws if any of them has failed.
  void meet(const std::string& ownFailure = "");
  template <class Call>
  auto collectively(const Call& call);

  Transport* transport_ = nullptr;
  /// Set while a failure could not be told to the others, or has been.
  bool unreachable_ = false;
  std::vector<int32_t> firstPoints_;
};

}  // namespace fal::rt
