#include "runtime/comm/message.h"

#include <algorithm>
#include <new>
#include <utility>

namespace fal::rt {

Message& Message::operator=(Message&& other) noexcept {
  bytes_ = std::move(other.bytes_);
  size_ = std::exchange(other.size_, 0);
  capacity_ = std::exchange(other.capacity_, 0);
  taken_ = std::exchange(other.taken_, 0);
  return *this;
}

void* Message::grow(size_t bytes) {
  const size_t first = size_;
  const size_t end = first + aligned(bytes);
  if (end > capacity_) {
    const size_t capacity = std::max(end, 2 * capacity_);
    char* old = bytes_.release();
    char* larger = static_cast<char*>(std::realloc(old, capacity));
    bytes_.reset(larger != nullptr ? larger : old);
    if (larger == nullptr) throw std::bad_alloc();
    capacity_ = capacity;
  }
  size_ = end;
  std::fill(data() + first + bytes, data() + end, 0);
  return data() + first;
}

}  // namespace fal::rt
