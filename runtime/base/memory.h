// Host memory that a device can share without a copy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace fal::rt {

/// Zeroed, page-aligned memory, in huge pages if it is large. Pages cost nothing until they are touched.
class Memory {
 public:
  /// Bytes past `size()` that may be read, so that kernels can look ahead without a test.
  static constexpr size_t slack = 1024;

  Memory() = default;
  /// Throws Error if there is not that much.
  explicit Memory(size_t bytes);
  ~Memory();
  Memory(Memory&& other) noexcept { swap(other); }
  Memory& operator=(Memory&& other) noexcept {
    swap(other);
    return *this;
  }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  void* data() const { return data_; }
  size_t size() const { return size_; }
  /// Gives the pages past `bytes` back to the system.
  void shrink(size_t bytes);
  /// Adds zeros at the end, and may move. Growing by small steps costs no more than by one.
  void grow(size_t bytes);
  Memory copy() const;
  /// Puts a file's bytes from `offset` on in place of as many whole pages as it can, and gives their length;
  /// the rest is for the caller to read. Writes do not reach the file, and replacing the file changes
  /// nothing.
  size_t mapFile(int descriptor, uint64_t offset);

 private:
  void swap(Memory& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(mapped_, other.mapped_);
  }

  void* data_ = nullptr;
  size_t size_ = 0;
  size_t mapped_ = 0;
};

/// Gives back the pages that lie wholly in this part of a Memory, which must not be read again.
void discardPages(const void* begin, const void* end);

template <class T>
class HostArray {
 public:
  HostArray() = default;
  explicit HostArray(size_t count) : memory_(count * sizeof(T)) {}
  explicit HostArray(Memory memory) : memory_(std::move(memory)) {}

  T* data() const { return static_cast<T*>(memory_.data()); }
  size_t size() const { return memory_.size() / sizeof(T); }
  T& operator[](size_t i) const { return data()[i]; }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }
  void shrink(size_t count) { memory_.shrink(count * sizeof(T)); }
  void grow(size_t count) { memory_.grow(count * sizeof(T)); }
  HostArray copy() const { return HostArray(memory_.copy()); }
  const Memory& memory() const { return memory_; }

 private:
  Memory memory_;
};

}  // namespace fal::rt
