#include "runtime/partition/partitions.h"

#include <algorithm>
#include <numeric>

#include "runtime/partition/speed.h"

namespace fal::rt {
namespace {

bool isCpu(const cl::Device& device) { return classOf(device) == Schedule::Cpu; }

/// One value from each device of each rank.
template <class T, class Function>
std::vector<T> fromAllDevices(std::deque<Device>& devices, Transport& transport, Function valueOf) {
  Message own;
  for (Device& device : devices) own.put(T{valueOf(device)});
  std::vector<T> all;
  for (Message& message : transport.allGather(own))
    while (!message.atEnd()) all.push_back(message.take<T>());
  return all;
}

double sumOf(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

}  // namespace

Partitions::Partitions(const std::vector<cl::Device>& devices, DeviceOptions deviceOptions,
                       PartitionOptions options, Transport& transport)
    : transport_(transport), options_(std::move(options)) {
  // CPU devices run on the same cores.
  const auto cpus = static_cast<int>(std::count_if(devices.begin(), devices.end(), isCpu));
  deviceOptions.threads = std::max(1, deviceOptions.threads / std::max(cpus, 1));
  for (const cl::Device& device : devices) devices_.emplace_back(device, deviceOptions);
  rankOfDevice_ = fromAllDevices<int>(devices_, transport_, [&](Device&) { return transport.rank(); });
  const auto limits = fromAllDevices<size_t>(devices_, transport_, [](Device& device) {
    return std::min(device.memory().limit() / 4, device.memory().largestBuffer()) * 4;
  });
  tightestLimit_ = *std::min_element(limits.begin(), limits.end());
}

const Deal& Partitions::deal(int perDevice, int only) {
  const auto [entry, isNew] = deals_.try_emplace({perDevice, only});
  Deal& deal = entry->second;
  if (!isNew) return deal;
  deal.transport = &transport_;
  deal.perDevice = perDevice;
  if (only >= 0) {
    deal.rankOf.assign(perDevice, 0);
    deal.devices.assign(perDevice, &devices_[only]);
    return deal;
  }
  for (const int rank : rankOfDevice_) {
    deal.rankOf.insert(deal.rankOf.end(), perDevice, rank);
    if (rank < transport_.rank()) deal.first += perDevice;
  }
  for (Device& device : devices_) deal.devices.insert(deal.devices.end(), perDevice, &device);
  return deal;
}

std::vector<double> Partitions::shares(const Deal& deal, double bytes) {
  if (deal.count() == deal.perDevice) return std::vector<double>(deal.count(), 1.0 / deal.count());
  if (speeds_.empty()) {
    // Like devices get like shares, which no noise in a measurement can spoil.
    const auto kinds = fromAllDevices<size_t>(devices_, transport_, [](Device& device) {
      return std::hash<std::string>()(device.handle().getInfo<CL_DEVICE_NAME>()) + device.workers();
    });
    const bool alike = std::equal(kinds.begin() + 1, kinds.end(), kinds.begin());
    speeds_ =
        alike ? std::vector<double>(kinds.size(), 1) : fromAllDevices<double>(devices_, transport_, speedOf);
  }
  const auto most = fromAllDevices<double>(devices_, transport_, [&](Device& device) {
    return static_cast<double>(device.memory().limit()) / bytes;
  });
  std::vector<double> shares;
  for (const double share : sharesBy(speeds_, most))
    shares.insert(shares.end(), deal.perDevice, share / deal.perDevice);
  return shares;
}

std::vector<double> sharesBy(const std::vector<double>& speeds, const std::vector<double>& most) {
  const bool allFit = sumOf(most) >= 1;
  std::vector<double> shares(speeds.size());
  std::vector<double> open = speeds;
  // Each pass fills the devices that their speed would overfill, and leaves the rest to the others.
  for (bool filled = true; filled;) {
    filled = false;
    double left = 1;
    for (size_t i = 0; i < shares.size(); ++i) left -= open[i] > 0 ? 0 : shares[i];
    const double speed = sumOf(open);
    for (size_t i = 0; i < shares.size(); ++i) {
      if (open[i] == 0) continue;
      shares[i] = left * open[i] / speed;
      if (!allFit || shares[i] <= most[i]) continue;
      shares[i] = most[i];
      open[i] = 0;
      filled = true;
    }
  }
  return shares;
}

}  // namespace fal::rt
