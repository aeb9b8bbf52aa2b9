#include "runtime/device/device_memory.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/device/device_array.h"
#include "runtime/device/features.h"

namespace fal::rt {
namespace {

/// OpenCL lets a device keep its own copy of host memory. A CPU's driver does not, which spares us a map and
/// its wait at each use; this makes sure.
bool sharesHostMemory(const cl::Context& context, const cl::Device& device, const cl::CommandQueue& queue) {
  if (classOf(device) != Schedule::Cpu) return false;
  const HostArray<cl_int> probe(1);
  const cl::Buffer buffer(context, CL_MEM_USE_HOST_PTR, sizeof(cl_int) + Memory::slack, probe.data());
  queue.enqueueFillBuffer(buffer, cl_int{1}, 0, sizeof(cl_int));
  queue.finish();
  return probe[0] == 1;
}

size_t orElse(size_t chosen, size_t own) { return chosen > 0 ? std::min(chosen, own) : own; }

}  // namespace

DeviceMemory::DeviceMemory(const cl::Context& context, const cl::Device& device, size_t limit,
                           size_t largestBuffer, bool copies)
    : context_(context),
      transfers_(context, device),
      inPlace_(!copies && sharesHostMemory(context, device, transfers_)),
      // Streaming would save nothing in place. Elsewhere the driver and the display need some memory too.
      limit_(orElse(limit, inPlace_ ? SIZE_MAX / 4 : device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() / 16 * 15)),
      largestBuffer_(orElse(largestBuffer, device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>())) {}

void DeviceMemory::makeRoom(size_t bytes) {
  for (auto next = resident_.begin(); next != resident_.end() && used_ + bytes > limit_;) {
    DeviceArray* array = *next++;
    if (array->holders_ == 0) array->evict();
  }
  if (used_ + bytes > limit_)
    throw Error(fmt::format("this needs at least {} bytes of the device's memory, but {} are available",
                            used_ + bytes, limit_));
}

void DeviceMemory::copy(bool toDevice, const cl::Buffer& buffer, char* host, size_t first, size_t bytes) {
  observeTransfer(observer_, toDevice, bytes, [&] {
    if (toDevice)
      transfers_.enqueueWriteBuffer(buffer, CL_TRUE, first, bytes, host + first);
    else
      transfers_.enqueueReadBuffer(buffer, CL_TRUE, first, bytes, host + first);
  });
}

cl::Buffer DeviceMemory::allocate(cl_mem_flags access, size_t bytes) {
  if (const auto spare = spares_.find(bytes); spare != spares_.end()) {
    spareBytes_ -= bytes;
    return std::move(spares_.extract(spare).mapped());
  }
  if (used_ + spareBytes_ + bytes > limit_) dropSpares();
  return {context_, access, bytes};
}

void DeviceMemory::keep(cl::Buffer buffer, size_t bytes) {
  constexpr size_t mostSpares = 64;
  if (spares_.size() == mostSpares || spareBytes_ + bytes > limit_ / 8) dropSpares();
  if (bytes > limit_ / 8) return;
  spares_.emplace(bytes, std::move(buffer));
  spareBytes_ += bytes;
}

void DeviceMemory::dropSpares() {
  spares_.clear();
  spareBytes_ = 0;
}

}  // namespace fal::rt
