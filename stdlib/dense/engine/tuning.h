// What `falc tune` may change about the dense kernels.
#pragma once

#include <vector>

#include "runtime/tune/search.h"

namespace fal::rt {

class Device;

/// One for each element type that the device has; none for an FPGA.
std::vector<TuningSearch> denseSearches(Device& device);

}  // namespace fal::rt
