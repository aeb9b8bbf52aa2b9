// One OpenCL device with a program's kernels.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "runtime/base/memory.h"
#include "runtime/base/stats.h"
#include "runtime/device/opencl.h"

namespace fal::rt {

/// A buffer over host memory, which must outlive it. A CPU device uses that memory itself.
class Buffer {
 public:
  Buffer() = default;
  Buffer(cl::Buffer buffer, std::shared_ptr<void> accounting)
      : buffer_(std::move(buffer)), accounting_(std::move(accounting)) {}

  const cl::Buffer& get() const { return buffer_; }
  explicit operator bool() const { return buffer_.get() != nullptr; }

 private:
  cl::Buffer buffer_;
  /// Takes the buffer's bytes off the device's count when the last copy goes.
  std::shared_ptr<void> accounting_;
};

class Device {
 public:
  Device(const cl::Device& device, int threads, Stats& stats);

  /// How many work-groups a launch has, each of one work-item.
  int workers() const { return workers_; }
  /// Whether workers see each other's writes within a launch, as the cores of a CPU do.
  bool coherent() const { return coherent_; }
  const cl::CommandQueue& queue() const { return queue_; }

  Buffer share(const Memory& memory, cl_mem_flags access = CL_MEM_READ_WRITE);

  bool built() const { return program_.get() != nullptr; }
  void build(const std::string& source, const std::string& options);
  /// The kernel of this name. `fresh` says whether this is the first call for it.
  cl::Kernel& kernel(const std::string& name, bool& fresh);

 private:
  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::Program program_;
  std::map<std::string, cl::Kernel> kernels_;
  bool coherent_;
  int workers_;
  size_t largestBuffer_;
  std::shared_ptr<int64_t> liveBytes_ = std::make_shared<int64_t>(0);
  Stats& stats_;
};

}  // namespace fal::rt
