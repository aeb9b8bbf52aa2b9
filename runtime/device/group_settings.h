// The sizes that the GPU schedule works with.
#pragma once

#include <vector>

#include "runtime/tune/parameter.h"

namespace fal::rt {

class Device;

/// They follow the device's tuning, within what the device can do. docs/devices.md describes each.
struct GroupSettings {
  explicit GroupSettings(const Device& device);

  int groupSize;
  int groups;
  int laneArcs;
  int pieceArcs;
  int soloCost;
  int roundArcs;
  /// The most that NVIDIA's compiler may give a lane; 0 leaves that to it.
  int registers;
};

/// Their names, defaults and other choices.
std::vector<TunedParameter> groupParameters(const Device& device);

}  // namespace fal::rt
