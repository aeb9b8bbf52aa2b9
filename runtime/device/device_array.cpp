#include "runtime/device/device_array.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "runtime/device/device.h"

namespace fal::rt {
namespace {

using Lock = std::lock_guard<std::recursive_mutex>;

/// OpenCL lets a device keep its own copy of host memory. A CPU's driver does not, which spares us a map and
/// its wait at each use; this makes sure.
bool sharesHostMemory(const cl::Context& context, const cl::Device& device, const cl::CommandQueue& queue) {
  if ((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) == 0) return false;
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

DeviceArray::DeviceArray(Device& device, const Memory& host, Use use)
    : memory_(device.memory()), data_(static_cast<char*>(host.data())), size_(host.size()), use_(use) {}

DeviceArray::DeviceArray(Device& device, size_t bytes) : DeviceArray(device.memory(), bytes) {}

DeviceArray::DeviceArray(DeviceMemory& memory, size_t bytes)
    : memory_(memory),
      owned_(bytes),
      data_(static_cast<char*>(owned_.data())),
      size_(bytes),
      use_(Use::Write) {}

DeviceArray::~DeviceArray() { release(); }

void DeviceArray::release() {
  const Lock lock(memory_.mutex_);
  if (buffer_.get() == nullptr) return;
  cl::Buffer released = std::move(buffer_);
  if (!memory_.inPlace_ && !staysOnHost_ && use_ == Use::Write)
    memory_.keep(std::move(released), footprint());
  memory_.used_ -= footprint();
  memory_.resident_.erase(place_);
}

void DeviceArray::load() {
  if (buffer_.get() == nullptr) {
    if (bufferBytes() > memory_.largestBuffer_)
      throw Error(fmt::format("an array of {} bytes is larger than the device's largest buffer, of {} bytes",
                              bufferBytes(), memory_.largestBuffer_));
    const Lock lock(memory_.mutex_);
    memory_.makeRoom(footprint());
    const cl_mem_flags access = use_ == Use::Read ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    buffer_ = memory_.inPlace_ || staysOnHost_
                  ? cl::Buffer(memory_.context_, access | CL_MEM_USE_HOST_PTR, bufferBytes(), data_)
                  : memory_.allocate(access, bufferBytes());
    place_ = memory_.resident_.insert(memory_.resident_.end(), this);
    memory_.used_ += footprint();
    memory_.peak_ = std::max(memory_.peak_, memory_.used_);
  }
  if (!memory_.inPlace_) upload();
  newest_ = Newest::Device;
  nonzero_.reset();
}

void DeviceArray::upload() {
  if (!nonzero_) return memory_.copy(true, buffer_, data_, 0, bufferBytes());
  // The last few bytes are slack.
  memory_.transfers_.enqueueFillBuffer(buffer_, cl_uint{0}, 0,
                                       bufferBytes() / sizeof(cl_uint) * sizeof(cl_uint));
  for (const auto& [first, bytes] : *nonzero_) memory_.copy(true, buffer_, data_, first, bytes);
  memory_.transfers_.finish();
}

void DeviceArray::assumeZero(size_t first) {
  if (newest_ != Newest::Host || first >= size_) return;
  nonzero_.emplace();
  wrote(0, first);
}

std::unique_ptr<DeviceArray> DeviceArray::copy(size_t bytes) {
  std::unique_ptr<DeviceArray> made(new DeviceArray(memory_, bytes));
  const bool fits = memory_.used_ + made->footprint() <= memory_.limit_ / 2;
  if (newest_ == Newest::Device && !memory_.inPlace_ && fits && bytes > 0) {
    made->assumeZero();
    try {
      memory_.transfers_.enqueueCopyBuffer(buffer_, made->onDevice(), 0, 0, bytes);
      memory_.transfers_.finish();
      return made;
    } catch (const DeviceFull&) {
      // The host has room.
    }
  }
  std::memcpy(made->onHost(), read(0, bytes), bytes);
  return made;
}

const cl::Buffer& DeviceArray::onDevice() {
  if (data_ == nullptr || newest_ == Newest::Device) return buffer_;
  try {
    load();
  } catch (const cl::Error& error) {
    // Allocation may be lazy, so it is the first transfer that fails.
    if (error.err() != CL_MEM_OBJECT_ALLOCATION_FAILURE && error.err() != CL_OUT_OF_RESOURCES) throw;
    if (staysOnHost_) throw Error(describe(error));
    const Lock lock(memory_.mutex_);
    release();
    memory_.dropSpares();
    memory_.limit_ = (memory_.used_ + footprint()) / 4 * 3;
    throw DeviceFull(describe(error));
  }
  return buffer_;
}

char* DeviceArray::read(size_t first, size_t bytes) {
  // Another section's kernel may be evicting it just now.
  std::unique_lock<std::recursive_mutex> lock(memory_.mutex_, std::defer_lock);
  if (holders_ == 0) lock.lock();
  if (newest_ == Newest::Device && use_ == Use::Write && !memory_.inPlace_ && bytes > 0)
    memory_.copy(false, buffer_, data_, first, bytes);
  return data_;
}

void DeviceArray::wrote(size_t first, size_t bytes) {
  if (nonzero_ && bytes > 0) nonzero_->emplace_back(first, bytes);
  if (newest_ == Newest::Device && !memory_.inPlace_ && bytes > 0)
    memory_.copy(true, buffer_, data_, first, bytes);
}

void DeviceArray::wrote(const std::vector<Range>& ranges) {
  if (nonzero_) nonzero_->insert(nonzero_->end(), ranges.begin(), ranges.end());
  if (newest_ != Newest::Device || memory_.inPlace_) return;
  size_t total = 0;
  for (const Range& range : ranges) total += range.second;
  observeTransfer(memory_.observer_, true, total, [&] {
    for (const auto& [first, bytes] : ranges)
      memory_.transfers_.enqueueWriteBuffer(buffer_, CL_FALSE, first, bytes, data_ + first);
    memory_.transfers_.finish();
  });
}

char* DeviceArray::onHost(size_t bytes) {
  read(0, std::min(bytes, size_));
  nonzero_.reset();
  newest_ = Newest::Host;
  return data_;
}

void DeviceArray::evict() {
  onHost();
  release();
}

void DeviceArray::leaveOnHost() {
  evict();
  staysOnHost_ = true;
}

Residence::Residence(std::vector<DeviceArray*> arrays) : arrays_(std::move(arrays)) {
  for (DeviceArray* array : arrays_) {
    // One that is held already is safe from another thread, which may have the lock for a long transfer.
    if (array->holders_ > 0) {
      ++array->holders_;
      continue;
    }
    const Lock lock(array->memory_.mutex_);
    ++array->holders_;
    std::list<DeviceArray*>& resident = array->memory_.resident_;
    if (array->buffer_.get() != nullptr) resident.splice(resident.end(), resident, array->place_);
  }
  try {
    for (DeviceArray* array : arrays_) array->onDevice();
  } catch (...) {
    leave();
    throw;
  }
}

void Residence::leave() {
  for (DeviceArray* array : arrays_) --array->holders_;
}

}  // namespace fal::rt
