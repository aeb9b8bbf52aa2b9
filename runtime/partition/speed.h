// How fast a device is at graph work, for dealing out shares.
#pragma once

#include "runtime/device/device.h"

namespace fal::rt {

/// Scattered reads in a second, from a table that is larger than a core's caches.
double speedOf(Device& device);

}  // namespace fal::rt
