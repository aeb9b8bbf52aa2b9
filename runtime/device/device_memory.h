// One device's memory, as a cache of the host's arrays.
#pragma once

#include <list>
#include <map>
#include <mutex>

#include "runtime/base/error.h"
#include "runtime/device/opencl.h"
#include "runtime/observe/observer.h"

namespace fal::rt {

class DeviceArray;

/// The device refused an allocation that its limit allowed. Nothing is lost, and the limit is lower now.
class DeviceFull : public Error {
 public:
  using Error::Error;
};

/// Keeps the arrays on a device within a limit, by sending those that have waited longest back to the host.
class DeviceMemory {
 public:
  /// A limit of 0 is the device's own. `copies` keeps even a CPU from using the host's memory in place.
  DeviceMemory(const cl::Context& context, const cl::Device& device, size_t limit, size_t largestBuffer,
               bool copies);

  /// Whether kernels use the host's memory itself.
  bool inPlace() const { return inPlace_; }
  size_t limit() const { return limit_; }
  size_t largestBuffer() const { return largestBuffer_; }
  size_t peak() const { return peak_; }
  /// A second queue, so that transfers overlap kernels.
  const cl::CommandQueue& transfers() const { return transfers_; }
  /// Who hears of the transfers, or null.
  void reportTo(Observer* observer) { observer_ = observer; }

 private:
  friend class DeviceArray;
  friend class Residence;

  void makeRoom(size_t bytes);
  cl::Buffer allocate(cl_mem_flags access, size_t bytes);
  /// A GPU is slow to allocate, so a buffer that has served waits for an array of its size.
  void keep(cl::Buffer buffer, size_t bytes);
  void dropSpares();
  void copy(bool toDevice, const cl::Buffer& buffer, char* host, size_t first, size_t bytes);

  cl::Context context_;
  cl::CommandQueue transfers_;
  bool inPlace_;
  size_t limit_;
  size_t largestBuffer_;
  size_t used_ = 0;
  size_t peak_ = 0;
  std::list<DeviceArray*> resident_;
  std::multimap<size_t, cl::Buffer> spares_;
  size_t spareBytes_ = 0;
  std::recursive_mutex mutex_;
  Observer* observer_ = nullptr;
};

}  // namespace fal::rt
