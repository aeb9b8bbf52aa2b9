#include "runtime/device/device.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/base/error.h"
#include "runtime/device/kernel_source.h"

namespace fal::rt {

Device::Device(const cl::Device& device, int threads, Stats& stats)
    : device_(device),
      context_(device),
      queue_(context_, device),
      coherent_((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0),
      workers_(static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>())),
      largestBuffer_(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()),
      stats_(stats) {
  if (coherent_) workers_ = std::min(workers_, threads);
}

Buffer Device::share(const Memory& memory, cl_mem_flags access) {
  if (memory.data() == nullptr) return {};
  const size_t bytes = memory.size() + Memory::slack;
  if (bytes > largestBuffer_)
    throw Error(fmt::format("an array of {} bytes is larger than the largest buffer of {}, which is {} bytes",
                            bytes, device_.getInfo<CL_DEVICE_NAME>(), largestBuffer_));
  cl::Buffer buffer(context_, access | CL_MEM_USE_HOST_PTR, bytes, memory.data());
  const auto counted = static_cast<int64_t>(bytes);
  *liveBytes_ += counted;
  stats_.peakDeviceBytes = std::max(stats_.peakDeviceBytes, *liveBytes_);
  return {std::move(buffer),
          std::shared_ptr<void>(nullptr, [live = liveBytes_, counted](void*) { *live -= counted; })};
}

void Device::build(const std::string& source, const std::string& options) {
  cl::Program program(context_, withSkeletons(source));
  try {
    program.build({device_}, ("-cl-std=CL1.2 -w " + options).c_str());
  } catch (const cl::BuildError&) {
    throw Error(fmt::format("{} cannot build this program's kernels:\n{}", device_.getInfo<CL_DEVICE_NAME>(),
                            program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)));
  }
  program_ = std::move(program);
}

cl::Kernel& Device::kernel(const std::string& name, bool& fresh) {
  auto found = kernels_.find(name);
  fresh = found == kernels_.end();
  if (fresh) found = kernels_.emplace(name, cl::Kernel(program_, name.c_str())).first;
  return found->second;
}

}  // namespace fal::rt
