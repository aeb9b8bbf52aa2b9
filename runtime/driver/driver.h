// The one owner of rounds: it launches a region's kernel until the region ends, and between launches sees to
// exchanges, failures and growth.
#pragma once

#include <functional>

#include "runtime/driver/scratch.h"
#include "runtime/partition/partitions.h"

namespace fal::rt {

class Driver {
 public:
  /// Takes what a region prints to standard output (1) or standard error (2).
  using Printer = std::function<void(const Site& site, int stream, const std::string& text)>;

  Driver(Partitions& partitions, const char* kernels, const Site* sites, Stats& stats)
      : partitions_(partitions), kernels_(kernels), sites_(sites), stats_(stats) {}

  /// Throws Error if a check fails; the state is then as it was.
  void run(const RegionCall& call, const Printer& print);

 private:
  bool attempt(const RegionCall& call, std::vector<int64_t>& room, const Printer& print);
  std::vector<KernelArgument> bind(const RegionCall& call, const std::vector<int64_t>& room, Device& device);

  Partitions& partitions_;
  const char* kernels_;
  const Site* sites_;
  Stats& stats_;
  std::map<std::string, Scratch> scratch_;
  /// The room that each kernel's collections turned out to need.
  std::map<std::string, std::vector<int64_t>> room_;
};

}  // namespace fal::rt
