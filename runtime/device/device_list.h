// The OpenCL devices of this machine.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/device/opencl.h"

namespace fal::rt {

/// The devices that `--device` names; by default the best that can run `kernels`, a GPU before a CPU. A CPU
/// device gets `threads` threads if it lets us choose.
std::vector<cl::Device> chooseDevices(const std::string& choice, int threads, std::string_view kernels = {});

/// One line for each device, numbered as `--device` takes them. Throws Error if there is none.
std::string describeDevices();

}  // namespace fal::rt
