#include "runtime/device/device.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/base/error.h"
#include "runtime/device/kernel_source.h"

namespace fal::rt {

Device::Device(const cl::Device& device, const DeviceOptions& options)
    : device_(device),
      context_(device),
      queue_(context_, device),
      memory_(context_, device, options.memoryLimit, options.largestBuffer, options.copyBuffers),
      coherent_((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0),
      workers_(static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>())) {
  if (coherent_) workers_ = std::min(workers_, options.threads);
  coherent_ &= !options.queuedRounds;
}

cl::Program Device::build(const char* source, const std::string& options) const {
  cl::Program program(context_, withSkeletons(source));
  try {
    program.build({device_}, ("-cl-std=CL1.2 -w " + options).c_str());
  } catch (const cl::BuildError&) {
    throw Error(fmt::format("{} cannot build this program's kernels:\n{}", device_.getInfo<CL_DEVICE_NAME>(),
                            program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)));
  }
  return program;
}

cl::Kernel& Device::kernel(const char* source, const std::string& options, const std::string& name,
                           bool& fresh) {
  Built& built = programs_[{source, options}];
  if (built.program.get() == nullptr) built.program = build(source, options);
  auto found = built.kernels.find(name);
  fresh = found == built.kernels.end();
  if (fresh) found = built.kernels.emplace(name, cl::Kernel(built.program, name.c_str())).first;
  return found->second;
}

}  // namespace fal::rt
