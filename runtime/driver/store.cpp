#include "runtime/driver/store.h"

#include <cstring>

#include "runtime/device/device.h"

namespace fal::rt {

Store::Store() : memory_(0) {}
Store::~Store() = default;

void Store::fetch() {
  shared_->onHost();
  onDevice_ = false;
}

DeviceArray& Store::onDevice(Device& device) {
  if (!shared_ || !shared_->isOn(device.memory())) shared_ = std::make_unique<DeviceArray>(device, onHost());
  onDevice_ = true;
  return *shared_;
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
