#include "runtime/program/stats_json.h"

#include <sys/resource.h>

#include <nlohmann/json.hpp>

namespace fal::rt {

std::string statsJson(const Stats& stats) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const nlohmann::ordered_json json = {
      {"load_seconds", stats.loadSeconds},
      {"build_seconds", stats.buildSeconds},
      {"prepare_seconds", stats.prepareSeconds},
      {"run_seconds", stats.runSeconds},
      {"output_seconds", stats.outputSeconds},
      {"rounds", stats.rounds},
      {"launches", stats.launches},
      {"bytes_sent", stats.bytesSent},
      {"peak_device_bytes", stats.peakDeviceBytes},
      {"peak_host_bytes", int64_t{usage.ru_maxrss} * 1024},  // Linux counts in KiB.
      {"partitions", stats.partitions},
      {"devices", stats.devices},
  };
  return json.dump(2) + "\n";
}

}  // namespace fal::rt
