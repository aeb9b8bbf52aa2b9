// The devices and ranks that do one intrinsic together.
#pragma once

#include <fmt/format.h>

#include <deque>
#include <numeric>

#include "runtime/comm/transport.h"
#include "stdlib/dense/engine/engine.h"
#include "stdlib/dense/objects/refusals.h"

namespace fal::rt::dense {

/// What a session keeps between intrinsics.
struct Lasting {
  std::map<const Device*, Workspace> workspaces;
  /// The first member of each rank, and the end of the last.
  std::vector<int> firstMembers;
  /// Of all members, once they are measured.
  std::map<ScalarType, std::vector<double>> speeds;
  /// The files of `main`, for further repeats.
  std::map<int, Memory> arguments;
  /// The memory of messages that a failure left under way.
  std::vector<Memory> abandoned;

  static Lasting& of(Context& context);
};

/// Where each member's run of something begins, and where the last ends.
using Cuts = std::vector<long>;

/// A *member* is one device of one rank. They are numbered rank by rank.
class Team {
 public:
  /// For values like those of `model`.
  Team(const Site& site, Dense& model);

  const Site& site() const { return site_; }
  Lasting& lasting() const { return lasting_; }
  Transport& transport() const { return transport_; }
  Stats& stats() const { return stats_; }
  int size() const { return lasting_.firstMembers.back(); }
  int rankOf(int member) const;
  /// This rank's members.
  const std::vector<int>& own() const { return own_; }
  bool isHere(int member) const { return member >= own_.front() && member <= own_.back(); }
  Engine& engineOf(int member) { return engines_[member - own_.front()]; }
  std::deque<Engine>& engines() { return engines_; }
  Engine& engine() { return engines_.front(); }

  /// Each member's speed at products. For a job of few operations, they count as equal.
  std::vector<double> speeds(double operations);
  /// Whether it holds on every rank.
  bool everywhere(bool holds);
  /// Fails unless a member of this rank has room for arrays of these sizes.
  void requireRoom(int member, const char* intrinsic, const std::vector<size_t>& bytes);
  /// Waits for the devices.
  void finish();
  /// Waits, and gives every rank each member's run of the values as that member has it.
  void gather(Dense& dense, const Cuts& cuts);

 private:
  std::vector<double> measureSpeeds();

  const Site& site_;
  Lasting& lasting_;
  Transport& transport_;
  Stats& stats_;
  ScalarType type_;
  std::deque<Engine> engines_;
  std::vector<int> own_;
};

Transport& transportOf(const Dense& dense);
/// Sends rank `root`'s bytes of an object's host memory to the others.
void broadcast(const Dense& dense, void* data, size_t bytes, int root);

/// Cuts `first` up to `last` into a run for each speed, given the work before each place.
template <class Before>
Cuts cutsByWork(long first, long last, const std::vector<double>& speeds, Before before) {
  const auto all = static_cast<double>(before(last) - before(first));
  const double together = std::accumulate(speeds.begin(), speeds.end(), 0.0);
  Cuts cuts = {first};
  double wanted = 0;
  for (long at = first; cuts.size() < speeds.size(); cuts.push_back(at)) {
    wanted += all * speeds[cuts.size() - 1] / together;
    while (at < last && static_cast<double>(before(at) - before(first)) < wanted) ++at;
  }
  cuts.push_back(last);
  return cuts;
}

inline Cuts times(Cuts cuts, long factor) {
  for (long& cut : cuts) cut *= factor;
  return cuts;
}

}  // namespace fal::rt::dense
