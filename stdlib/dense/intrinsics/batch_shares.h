// What the intrinsics on batches share. Each device gets a run of the members that suits its speed, and its
// tasks get equal parts of that.
#pragma once

#include <functional>

#include "stdlib/dense/team/copies.h"

namespace fal::rt::dense {

inline long valuesBefore(Batch& batch, long number) {
  if (number < batch.rows()) return batch.members()[number].start;
  return static_cast<long>((batch.usedBytes() - sizeof(fal_dense)) / sizeOf(batch.type()));
}

/// About the operations on all the matrices of a batch before one.
using WorkBefore = std::function<double(long)>;

/// One device's run of a batch.
struct BatchRun {
  int first, last;
  const WorkBefore& before;

  double work(long from, long to) const { return before(to) - before(from); }
  double work() const { return work(first, last); }
};

/// The matrices of a batch, dealt to a team.
class Shares {
 public:
  Shares(Team& team, long size, WorkBefore before)
      : team_(team),
        before_(std::move(before)),
        cuts_(cutsByWork(0, size, team.speeds(before_(size) - before_(0)), before_)) {}

  BatchRun of(int member) const {
    return {static_cast<int>(cuts_[member]), static_cast<int>(cuts_[member + 1]), before_};
  }
  std::vector<cl::Buffer> copies(Batch& batch, Access access) const {
    return copiesOf(team_, batch, access, {valueCuts(batch)});
  }
  void gather(Batch& result) const { team_.gather(result, valueCuts(result)); }

 private:
  Cuts valueCuts(Batch& batch) const {
    Cuts values = cuts_;
    for (long& cut : values) cut = valuesBefore(batch, cut);
    return values;
  }

  Team& team_;
  WorkBefore before_;
  Cuts cuts_;
};

inline std::string memberShape(const fal_member& member) { return shapeOf(member.rows, member.columns); }

inline void requireSameSize(const Site& site, const char* intrinsic, const Batch& a, const Batch& b) {
  if (a.rows() != b.rows())
    fail(site, fmt::format("{} has batches of {} and of {} members", intrinsic, a.rows(), b.rows()));
}

}  // namespace fal::rt::dense
