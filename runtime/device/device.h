// One OpenCL device with the kernels that have been built for it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/device/device_array.h"
#include "runtime/device/device_options.h"
#include "runtime/device/features.h"
#include "runtime/device/kernel_source.h"
#include "runtime/observe/observer.h"

namespace fal::rt {

/// Followed by a number, this option also limits the registers that NVIDIA's compiler gives a work-item.
inline constexpr std::string_view registersOption = "-DFAL_REGISTERS=";

class Device {
 public:
  Device(const cl::Device& device, const DeviceOptions& options);

  const cl::Device& handle() const { return device_; }
  std::string name() const { return device_.getInfo<CL_DEVICE_NAME>(); }
  const cl::Context& context() const { return context_; }
  const cl::CommandQueue& queue() const { return queue_; }
  DeviceMemory& memory() { return memory_; }
  Schedule schedule() const { return schedule_; }
  const Features& features() const { return features_; }
  Tuning& tuning() { return tuning_; }
  const Tuning& tuning() const { return tuning_; }
  /// How many work-groups, each of one work-item, a region's launch has in the CPU and FPGA schedules.
  int workers() const { return workers_; }
  /// Whether workers see each other's writes within a launch, as the cores of a CPU do.
  bool coherent() const { return coherent_; }

  /// Who hears of the launches, or null.
  Observer* observer() const { return observer_; }
  void reportTo(Observer* observer) { observer_ = observer; }

  /// The largest work-group that regions have not been found too large for.
  size_t largestGroup() const { return largestGroup_; }
  void limitGroups(size_t size) { largestGroup_ = size; }
  /// Memory that the GPU schedule uses within a run of a region.
  DeviceArray& workspace();

  /// A buffer for a region's control block: the memory itself if the device can use it, and otherwise one
  /// that is kept for the next region, since a GPU is slow to allocate.
  cl::Buffer controlBuffer(const Memory& block);

  /// Throws Error, with what to change, if the device cannot run a program's kernels.
  void require(const Needs& needs);
  void requireDoubles(const std::string& place) const;

  /// Builds a text that needs none of the skeletons. Throws Error with the compiler's log.
  cl::Program compile(const std::string& source, const std::string& options = "") const;
  /// The kernel of this name in `source`, which is static text and is built at the first call with these
  /// options (see KernelLibrary). `fresh` says whether this is the first call for the kernel.
  cl::Kernel& kernel(std::string_view source, const std::string& options, const std::string& name,
                     bool& fresh);

 private:
  struct Built {
    cl::Program program;
    std::map<std::string, cl::Kernel> kernels;
  };

  void loadBinary();
  cl::Program build(const KernelLibrary& library) const;
  cl::Program findInBinary(const KernelLibrary& library) const;

  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  DeviceMemory memory_;
  Tuning tuning_;
  Features features_;
  Schedule schedule_;
  std::string binaryPath_;
  cl::Program binary_;
  std::map<std::pair<const char*, std::string>, Built> programs_;
  cl::Buffer controlBuffer_;
  std::optional<DeviceArray> workspace_;
  size_t largestGroup_ = features_.largestGroup;
  Observer* observer_ = nullptr;
  bool coherent_;
  int workers_;
};

}  // namespace fal::rt
