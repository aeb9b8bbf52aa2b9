#include "runtime/device/group_settings.h"

#include <algorithm>

#include "runtime/device/device.h"

namespace fal::rt {

std::vector<TunedParameter> groupParameters(const Device& device) {
  // Other devices run this schedule to test it, so there even a small graph has hubs and several groups.
  if (classOf(device.handle()) != Schedule::Gpu)
    return {{"gpu.group_size", {32, 64}},   {"gpu.lanes_per_unit", {64}},  {"gpu.lane_arcs", {4, 32}},
            {"gpu.piece_arcs", {48, 4096}}, {"gpu.solo_cost", {24, 2048}}, {"gpu.round_arcs", {16}}};
  std::vector<TunedParameter> parameters = {{"gpu.group_size", {256, 64, 128, 512}},
                                            {"gpu.lanes_per_unit", {1536, 512, 1024, 2048, 4096}},
                                            {"gpu.lane_arcs", {8, 2, 4, 16, 32}},
                                            {"gpu.piece_arcs", {2048, 512, 1024, 4096, 8192}},
                                            {"gpu.solo_cost", {2048, 512, 1024, 4096, 8192}},
                                            {"gpu.round_arcs", {32768, 4096, 262144}}};
  if (device.features().nvidiaCapability > 0) parameters.push_back({"gpu.registers", {64, 40, 48, 80, 128}});
  return parameters;
}

GroupSettings::GroupSettings(const Device& device) {
  const std::vector<TunedParameter> parameters = groupParameters(device);
  const auto setting = [&](const std::string& name, int64_t least, int64_t most) {
    const auto found = std::find_if(parameters.begin(), parameters.end(),
                                    [&](const TunedParameter& each) { return each.name == name; });
    if (found == parameters.end()) return 0;
    return static_cast<int>(std::clamp(device.tuning().value(name, found->choices.front()), least, most));
  };
  const int wanted =
      setting("gpu.group_size", 1, static_cast<int64_t>(std::min<size_t>(device.largestGroup(), 1024)));
  groupSize = 1 << (31 - __builtin_clz(wanted));
  const auto units = static_cast<int>(device.handle().getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  groups = units * std::clamp(setting("gpu.lanes_per_unit", 1, 1 << 16) / groupSize, 1, 32);
  laneArcs = setting("gpu.lane_arcs", 1, 1 << 10);
  pieceArcs = setting("gpu.piece_arcs", 1, 1 << 30);
  soloCost = setting("gpu.solo_cost", 0, 1 << 30);
  roundArcs = setting("gpu.round_arcs", 1, 1 << 30);
  registers = setting("gpu.registers", 24, 255);
}

}  // namespace fal::rt
