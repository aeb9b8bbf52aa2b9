#include "runtime/storage/store.h"

#include <cstring>
#include <utility>

#include "runtime/partition/spread.h"

namespace fal::rt {

void checkItemCount(int64_t items) {
  if (items > FAL_MOST_ITEMS)
    throw Error("a collection cannot hold more than " + std::to_string(FAL_MOST_ITEMS) + " items");
}

Store::Store() : memory_(0) {}
Store::~Store() = default;

void Store::fetch() {
  if (shared_ && itemBytes() > 0)
    shared_->onHost(headBytes() +
                    itemBytes() * fal_bag_size(reinterpret_cast<fal_bag*>(shared_->read(0, headBytes()))));
  else if (shared_)
    shared_->onHost();
  if (spread_ && spread_->changed()) spread_->gather(static_cast<char*>(memory_.data()));
  spread_.reset();
  onDevice_ = zero_ = false;
}

DeviceArray& Store::onDevice(Device& device) {
  const bool zero = std::exchange(zero_, false);
  if (!shared_ || !shared_->isOn(device.memory())) shared_ = std::make_unique<DeviceArray>(device, onHost());
  if (!onDevice_) shared_->assumeZero(zero ? 0 : usedBytes());
  onDevice_ = true;
  return *shared_;
}

Spread& Store::spread(const std::shared_ptr<Distribution>& distribution) {
  const bool unfilled = fitUnfilled();
  if (spread_ && &spread_->distribution() == distribution.get()) return *spread_;
  auto pieces = std::make_unique<Spread>(distribution, rowBytes());
  if (unfilled) {
    for (int local = 0; local < distribution->deal().localCount(); ++local)
      initialise(pieces->piece(local).onHost(), 0, distribution->layout(local).shape.slots);
    pieces->markChanged();
  } else {
    pieces->scatter(static_cast<const char*>(onHost().data()));
  }
  shared_.reset();
  spread_ = std::move(pieces);
  zero_ = false;
  onDevice_ = true;
  return *spread_;
}

void Store::reallocate(size_t bytes, size_t kept) {
  Memory larger(bytes);
  if (kept > 0) std::memcpy(larger.data(), onHost().data(), kept);
  shared_.reset();
  spread_.reset();
  memory_ = std::move(larger);
  onDevice_ = zero_ = false;
}

void Store::extend(size_t bytes) {
  onHost();
  shared_.reset();
  memory_.grow(bytes);
}

void Store::swap(Store& other) noexcept {
  std::swap(memory_, other.memory_);
  std::swap(shared_, other.shared_);
  std::swap(spread_, other.spread_);
  std::swap(onDevice_, other.onDevice_);
  std::swap(zero_, other.zero_);
}

}  // namespace fal::rt
