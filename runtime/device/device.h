// One OpenCL device with the kernels that have been built for it.
#pragma once

#include <map>
#include <string>

#include "runtime/device/device_array.h"
#include "runtime/device/device_options.h"

namespace fal::rt {

class Device {
 public:
  Device(const cl::Device& device, const DeviceOptions& options);

  const cl::Device& handle() const { return device_; }
  const cl::Context& context() const { return context_; }
  const cl::CommandQueue& queue() const { return queue_; }
  DeviceMemory& memory() { return memory_; }
  /// How many work-groups a launch has, each of one work-item.
  int workers() const { return workers_; }
  /// Whether workers see each other's writes within a launch, as the cores of a CPU do.
  bool coherent() const { return coherent_; }

  /// The kernel of this name in `source`, which is built at the first call with these options. `fresh` says
  /// whether this is the first call for the kernel.
  cl::Kernel& kernel(const char* source, const std::string& options, const std::string& name, bool& fresh);

 private:
  struct Built {
    cl::Program program;
    std::map<std::string, cl::Kernel> kernels;
  };

  cl::Program build(const char* source, const std::string& options) const;

  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  DeviceMemory memory_;
  std::map<std::pair<const char*, std::string>, Built> programs_;
  bool coherent_;
  int workers_;
};

}  // namespace fal::rt
