#include "runtime/driver/store.h"

#include <cstring>

#include "runtime/device/device.h"

namespace fal::rt {

/// The host may touch memory that it shares with a device only while it is mapped.
struct Store::Shared {
  cl::CommandQueue queue;
  Buffer buffer;
  void* mapped = nullptr;

  Shared(cl::CommandQueue deviceQueue, Buffer deviceBuffer)
      : queue(std::move(deviceQueue)), buffer(std::move(deviceBuffer)) {}
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  // The memory is about to go, and there is nobody to tell if this fails.
  ~Shared() {
    if (mapped != nullptr) clEnqueueUnmapMemObject(queue(), buffer.get()(), mapped, 0, nullptr, nullptr);
    clFinish(queue());
  }
};

Store::Store() : memory_(0) {}
Store::~Store() = default;

void Store::fetch() {
  shared_->mapped = shared_->queue.enqueueMapBuffer(
      shared_->buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, memory_.size() + Memory::slack);
  onDevice_ = false;
}

const Buffer& Store::onDevice(Device& device) {
  if (!shared_) shared_ = std::make_unique<Shared>(device.queue(), device.share(memory_));
  if (shared_->mapped != nullptr)
    shared_->queue.enqueueUnmapMemObject(shared_->buffer.get(), shared_->mapped);
  shared_->mapped = nullptr;
  onDevice_ = true;
  return shared_->buffer;
}

void Store::reallocate(size_t bytes, size_t kept) {
  Memory larger(bytes);
  if (kept > 0) std::memcpy(larger.data(), onHost().data(), kept);
  shared_.reset();
  memory_ = std::move(larger);
  onDevice_ = false;
}

void Store::swap(Store& other) noexcept {
  std::swap(memory_, other.memory_);
  std::swap(shared_, other.shared_);
  std::swap(onDevice_, other.onDevice_);
}

}  // namespace fal::rt
