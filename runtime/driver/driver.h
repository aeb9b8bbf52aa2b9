// The one owner of rounds: it launches a region's kernel until the region ends, and between launches sees to
// exchanges, failures and growth.
#pragma once

#include <functional>

#include "runtime/driver/arguments.h"

namespace fal::rt {

class Driver {
 public:
  /// Takes what a region prints to standard output (1) or standard error (2).
  using Printer = std::function<void(const Site& site, int stream, const std::string& text)>;

  /// `queuedRounds` treats every device as one whose workers see each other's writes only between launches.
  Driver(Partitions& partitions, const char* kernels, const Site* sites, bool queuedRounds, Stats& stats)
      : partitions_(partitions),
        kernels_(kernels),
        sites_(sites),
        queuedRounds_(queuedRounds),
        stats_(stats),
        arguments_(partitions) {}

  /// Throws Error if a check fails; the state is then as it was.
  void run(const RegionCall& call, const Printer& print);

 private:
  struct Launch;

  bool attempt(const RegionCall& call, std::vector<int64_t>& room, const Printer& print);
  Launch prepare(const RegionCall& call, const std::vector<int64_t>& room, int partition, Exchange& exchange);
  void enqueue(const Launch& launch, int mode);
  void runUntilPause(const Launch& launch, std::vector<unsigned char>& block, const Printer& print);
  void takeTurns(const std::vector<Launch>& launches, std::vector<unsigned char>& block, Exchange& exchange,
                 const Printer& print);

  Partitions& partitions_;
  const char* kernels_;
  const Site* sites_;
  bool queuedRounds_;
  Stats& stats_;
  Arguments arguments_;
  /// The room that each kernel's collections turned out to need.
  std::map<std::string, std::vector<int64_t>> room_;
};

}  // namespace fal::rt
