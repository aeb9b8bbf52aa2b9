// The one owner of rounds: it places a region on the devices, runs it to its end, and sees to failures and
// growth.
#pragma once

#include <functional>

#include "runtime/driver/lockstep.h"

namespace fal::rt {

class Sections;

class Driver {
 public:
  /// Takes what a region prints to standard output (1) or standard error (2).
  using Printer = std::function<void(const Site& site, int stream, const std::string& text)>;

  Driver(Partitions& partitions, const char* kernels, const Site* sites, Stats& stats)
      : partitions_(partitions), kernels_(kernels), sites_(sites), stats_(stats) {}

  /// Throws Error if a check fails; the state is then as it was. Gives the save point at which it stopped, or
  /// 0. A collective.
  int run(const RegionCall& call, const Printer& print);

  /// Runs independent pieces of host code, each with its regions on one device and all at the same time, if
  /// this process has several devices and is the only rank.
  void runSections(const std::vector<std::function<void()>>& sections);

 private:
  /// What a kernel's earlier runs turned out to need.
  struct History {
    std::vector<int64_t> room;
    int perDevice = 1;
    /// Whether a finer split was found not to help.
    bool settled = false;
    /// Whether arrays that do not fit stay on the host.
    bool spills = false;
    bool built = false;
  };

  std::optional<int> attempt(const RegionCall& call, History& history, const Printer& print);
  std::unique_ptr<Placement> place(const RegionCall& call, History& history, Lockstep::Streaming& streaming);
  Placement::Demand demandOf(Placement& placement);

  Partitions& partitions_;
  const char* kernels_;
  const Site* sites_;
  Stats& stats_;
  ScratchPool scratch_;
  std::map<std::string, History> history_;
  /// Of any region so far. Another that must stream takes as many, so that the two share their layouts.
  int mostPerDevice_ = 1;
  /// Of a section's driver: its one device, and the mutex that it lets go while kernels run.
  int onlyDevice_ = -1;
  std::mutex* turn_ = nullptr;
  std::shared_ptr<Sections> sections_;
};

}  // namespace fal::rt
