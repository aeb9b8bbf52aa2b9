// Takes the partitions of a placed region from one exchange to the next, until it ends.
#pragma once

#include <mutex>

#include <optional>
#include "runtime/driver/exchanges.h"

namespace fal::rt {

class Lockstep {
 public:
  /// How a region ended, the same on every rank: the fields of fal_control.
  struct Outcome {
    int failure = 0;
    long operands[FAL_OPERANDS] = {};
    /// Where it stopped for a checkpoint, or 0.
    int savePoint = 0;
  };
  /// Whether the partitions of a device pass through its memory, and whether two at a time fit there.
  enum class Streaming { No, OneAtATime, Overlapped };

  /// `turn`, if there is one, is locked, and is let go while kernels run.
  Lockstep(const RegionCall& call, Placement& placement, Streaming streaming, Launcher::Printer print,
           Stats& stats, std::mutex* turn);

  /// Leaves the last state in the launchers. A collective.
  Outcome run();

 private:
  /// What every partition tells all others when it stops; its scalars follow.
  struct Report {
    int32_t failure;
    int32_t stage : 31;
    uint32_t unfinished : 1;
  };

  /// Which of this rank's partitions are to run.
  using Wanted = std::vector<bool>;

  Wanted everyPartition() const { return Wanted(deal_.localCount(), true); }
  void start();
  /// Does what the steps ask for with this negative stage. Gives nothing if the region ends there.
  std::optional<Wanted> serve(int stage);
  void allowTurns();
  int64_t budgetFor(int local) const;
  void launch(const Wanted& wanted);
  int64_t launchInTurn(const std::vector<Launcher*>& launchers);
  /// Gives whether all is well; otherwise the outcome is set.
  bool meet();
  const Report& reportOf(int partition) const;
  const ExchangePlan& planOf(int stage) const { return (*call_.exchanges)[ExchangeRequest::of(stage).plan]; }
  bool endStage(const ExchangePlan& plan, int writer);
  bool overlap(const ExchangePlan& plan, int before);
  Exchanges::Scalars scalars() const;
  bool takeTurns(const ExchangePlan& plan);
  Wanted goOn(const ExchangePlan& plan);

  const RegionCall& call_;
  Placement& placement_;
  const Deal& deal_;
  Streaming streaming_;
  Launcher::Printer print_;
  Stats& stats_;
  std::mutex* turn_;
  Exchanges exchanges_;
  size_t reportBytes_;
  /// Each rank has room for as many reports as any has partitions.
  std::vector<size_t> reportPlaces_;
  std::vector<uint64_t> ownReports_;
  std::vector<uint64_t> allReports_;
  Outcome outcome_;
  unsigned turns_ = 1;
  double lastAsked_ = 0;
};

}  // namespace fal::rt
