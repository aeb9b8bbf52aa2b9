// Microbenchmarks of a device.
#pragma once

#include "runtime/device/device.h"

namespace fal::tune {

/// Prints the costs of launches, memories and atomics as tables. `quick` measures briefly, in little memory.
void printMeasurements(rt::Device& device, bool quick);

}  // namespace fal::tune
