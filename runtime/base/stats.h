// The figures of `--stats`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fal::rt {

struct Stats {
  double loadSeconds = 0;
  double buildSeconds = 0;
  double prepareSeconds = 0;
  /// The part of it that went into choosing the owners of the points.
  double partitionSeconds = 0;
  double outputSeconds = 0;
  std::vector<double> runSeconds;
  /// The checkpoints, and the part of the run in which they held it up.
  int saves = 0;
  double saveSeconds = 0;
  // Counts for the last repeat.
  int64_t rounds = 0;
  int64_t launches = 0;
  int64_t bytesSent = 0;
  int64_t exchanges = 0;
  int64_t messages = 0;
  int64_t peakDeviceBytes = 0;
  int64_t peakHostBytes = 0;
  /// The most that a kernel had to reach in the host's memory, for lack of room on its device.
  int64_t leftOnHostBytes = 0;
  /// How the points were last dealt out.
  std::string partitioner = "none";
  int ranks = 1;
  int partitions = 1;
  int devices = 0;
};

/// The time that `run_seconds` leaves out.
inline double overheadSeconds(const Stats& stats) {
  return stats.loadSeconds + stats.buildSeconds + stats.prepareSeconds + stats.outputSeconds;
}

}  // namespace fal::rt
