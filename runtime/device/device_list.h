// The OpenCL devices of this machine.
#pragma once

#include <string>

namespace fal::rt {

/// One line for each device, numbered as `--device` takes them. Throws Error if there is none.
std::string describeDevices();

}  // namespace fal::rt
