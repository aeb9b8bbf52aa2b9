#include "runtime/program/stats_json.h"

#include <fstream>
#include <nlohmann/json.hpp>

namespace fal::rt {
namespace {

/// getrusage would count the process that started this one too.
int64_t peakResidentBytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  int64_t kib = 0;
  status >> kib;
  return kib * 1024;
}

}  // namespace

void addOtherRanks(Stats& stats, Transport& transport) {
  const auto most = [&](auto& value) {
    for (const auto other : transport.gathered(value)) value = std::max(value, other);
  };
  stats.peakHostBytes = peakResidentBytes();
  for (int64_t* count : {&stats.peakHostBytes, &stats.peakDeviceBytes, &stats.leftOnHostBytes, &stats.rounds})
    most(*count);
  for (double* seconds : {&stats.loadSeconds, &stats.buildSeconds, &stats.prepareSeconds}) most(*seconds);
  std::vector<int64_t> sums = {stats.launches, stats.bytesSent, stats.messages};
  transport.sum(sums);
  std::tie(stats.launches, stats.bytesSent, stats.messages) = std::tie(sums[0], sums[1], sums[2]);
  stats.ranks = transport.size();
}

std::string statsJson(const Stats& stats) {
  const nlohmann::ordered_json json = {
      {"load_seconds", stats.loadSeconds},
      {"build_seconds", stats.buildSeconds},
      {"prepare_seconds", stats.prepareSeconds},
      {"partition_seconds", stats.partitionSeconds},
      {"run_seconds", stats.runSeconds},
      {"output_seconds", stats.outputSeconds},
      {"saves", stats.saves},
      {"save_seconds", stats.saveSeconds},
      {"rounds", stats.rounds},
      {"launches", stats.launches},
      {"bytes_sent", stats.bytesSent},
      {"exchanges", stats.exchanges},
      {"messages", stats.messages},
      {"peak_device_bytes", stats.peakDeviceBytes},
      {"peak_host_bytes", stats.peakHostBytes},
      {"left_on_host_bytes", stats.leftOnHostBytes},
      {"partitions", stats.partitions},
      {"partitioner", stats.partitioner},
      {"devices", stats.devices},
      {"ranks", stats.ranks},
  };
  return json.dump(2) + "\n";
}

}  // namespace fal::rt
