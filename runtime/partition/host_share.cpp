#include "runtime/partition/host_share.h"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "runtime/device/device_list.h"

namespace fal::rt {

int takeShareOfCores(Transport& transport) {
  if (transport.size() == 1) return omp_get_num_procs();
  struct Place {
    cpu_set_t cores;
    char host[256];
  } own{};
  sched_getaffinity(0, sizeof own.cores, &own.cores);
  gethostname(own.host, sizeof own.host - 1);
  // The launcher may have bound each rank to cores of its own, several to one socket, or none at all.
  int sharers = 0;
  int turn = 0;
  const std::vector<Place> places = transport.gathered(own);
  for (int rank = 0; rank < transport.size(); ++rank) {
    if (std::string_view(places[rank].host) != own.host || !CPU_EQUAL(&places[rank].cores, &own.cores))
      continue;
    turn += rank < transport.rank() ? 1 : 0;
    ++sharers;
  }
  const int cores = CPU_COUNT(&own.cores);
  if (sharers > cores) return 1;

  cpu_set_t share;
  CPU_ZERO(&share);
  const int count = cores / sharers;
  for (int core = 0, seen = 0; core < CPU_SETSIZE; ++core)
    if (CPU_ISSET(core, &own.cores) && seen++ / count == turn) CPU_SET(core, &share);
  sched_setaffinity(0, sizeof share, &share);
  return count;
}

std::vector<cl::Device> takeShareOfDevices(const std::string& choice, int threads, std::string_view kernels,
                                           const Transport& transport) {
  std::vector<cl::Device> devices = chooseDevices(choice, threads, kernels);
  if (transport.size() == 1 || (!choice.empty() && std::isdigit(choice.front()) != 0)) return devices;
  if (choice != "all") {
    // The same cores may be offered by several platforms.
    const cl::Device best = devices.front();
    devices = chooseDevices("all", threads);
    const auto differs = [&](const cl::Device& device) {
      return device.getInfo<CL_DEVICE_TYPE>() != best.getInfo<CL_DEVICE_TYPE>() ||
             device.getInfo<CL_DEVICE_PLATFORM>() != best.getInfo<CL_DEVICE_PLATFORM>();
    };
    devices.erase(std::remove_if(devices.begin(), devices.end(), differs), devices.end());
  }
  std::vector<cl::Device> share;
  for (size_t i = transport.hostRank() % devices.size(); i < devices.size(); i += transport.hostSize())
    share.push_back(devices[i]);
  return share;
}

}  // namespace fal::rt
