// A class of devices, and so a set of skeletons.
#pragma once

namespace fal::rt {

enum class Schedule { Cpu, Gpu, Fpga };

/// As `--schedule` and `--device` spell it.
constexpr const char* nameOf(Schedule schedule) {
  return schedule == Schedule::Cpu ? "cpu" : schedule == Schedule::Gpu ? "gpu" : "fpga";
}

}  // namespace fal::rt
