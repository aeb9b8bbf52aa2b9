#include "runtime/device/device_array.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "runtime/device/device.h"

namespace fal::rt {

using Lock = std::lock_guard<std::recursive_mutex>;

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
