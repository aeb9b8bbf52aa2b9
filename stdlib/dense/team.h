// The devices and ranks that do one intrinsic together.
#pragma once

#include <fmt/format.h>

#include <deque>

#include "runtime/comm/transport.h"
#include "stdlib/dense/engine.h"

namespace fal::rt::dense {

/// What a session keeps between intrinsics.
struct Lasting {
  std::map<const Device*, Workspace> workspaces;
  /// Of all members, once they are measured.
  std::map<ScalarType, std::vector<double>> speeds;
  /// The files of `main`, for further repeats.
  std::map<int, Memory> arguments;

  static Lasting& of(Context& context);
};

/// A *member* is one device of one rank. They are numbered rank by rank.
class Team {
 public:
  /// For values like those of `model`.
  Team(const Site& site, Dense& model);

  Transport& transport() const { return transport_; }
  /// This rank's.
  std::deque<Engine>& engines() { return engines_; }
  Engine& engine() { return engines_.front(); }
  int size() const { return firstMembers_.back(); }
  int firstMemberOf(int rank) const { return firstMembers_[rank]; }
  int rankOf(int member) const;

  /// Each member's speed at products. For a job of few operations, they count as equal.
  std::vector<double> speeds(double operations);
  /// Fails unless the first device has room for arrays of these sizes.
  void requireRoom(const char* intrinsic, const std::vector<size_t>& bytes);
  /// Waits for the devices.
  void finish();
  /// Waits, and gives every rank the values from `cuts[r]` up to `cuts[r + 1]` as rank r has them.
  void gather(Dense& dense, const std::vector<long>& cuts);
  void broadcast(void* data, size_t bytes, int root);
  /// Waits for an event, and lets messages advance meanwhile.
  void await(const cl::Event& event);
  Stats& stats() const { return stats_; }

 private:
  const Site& site_;
  Lasting& lasting_;
  Transport& transport_;
  Stats& stats_;
  ScalarType type_;
  std::deque<Engine> engines_;
  std::vector<int> firstMembers_ = {0};
};

Transport& transportOf(const Dense& dense);
[[noreturn]] void fail(const Site& site, const std::string& cause);
/// As messages give it.
std::string shapeOf(long rows, long columns);
std::string shapeOf(const Dense& dense);
void refuseOverlap(const Site& site, const char* intrinsic, const Dense& result, const Dense& operand);

/// Cuts `first` up to `last` into `parts` runs of about equal work, given the work before each place.
template <class Before>
std::vector<long> cutsByWork(long first, long last, long parts, Before before) {
  std::vector<long> cuts = {first};
  const auto all = static_cast<double>(before(last) - before(first));
  for (long part = 1, at = first; part < parts; ++part) {
    const double wanted = all * static_cast<double>(part) / static_cast<double>(parts);
    while (at < last && static_cast<double>(before(at) - before(first)) < wanted) ++at;
    cuts.push_back(at);
  }
  cuts.push_back(last);
  return cuts;
}

}  // namespace fal::rt::dense
