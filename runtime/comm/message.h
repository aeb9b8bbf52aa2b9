// Bytes on their way between ranks or partitions.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>

namespace fal::rt {

/// Written at its end and read from its front, in pieces that are aligned for any scalar.
class Message {
 public:
  Message() = default;
  /// Its bytes are the caller's to fill.
  explicit Message(size_t bytes) { extend<char>(bytes); }
  Message(Message&& other) noexcept { *this = std::move(other); }
  Message& operator=(Message&& other) noexcept;
  ~Message() = default;

  char* data() const { return bytes_.get(); }
  size_t size() const { return size_; }
  bool atEnd() const { return taken_ >= size_; }
  /// Keeps the first bytes, and the room for the others.
  void truncate(size_t bytes) { size_ = aligned(bytes); }

  /// Room for `count` more items, valid until the message next grows.
  template <class T>
  T* extend(size_t count) {
    return static_cast<T*>(grow(count * sizeof(T)));
  }
  template <class T>
  void put(const T* items, size_t count) {
    if (count > 0) std::memcpy(extend<T>(count), items, count * sizeof(T));
  }
  template <class T>
  void put(const T& item) {
    put(&item, 1);
  }
  void putText(std::string_view text) {
    put(text.size());
    put(text.data(), text.size());
  }

  template <class T>
  const T* take(size_t count) {
    const char* first = data() + taken_;
    taken_ += aligned(count * sizeof(T));
    return reinterpret_cast<const T*>(first);
  }
  template <class T>
  T take() {
    return *take<T>(1);
  }
  std::string_view takeText() {
    const auto length = take<size_t>();
    return {take<char>(length), length};
  }

 private:
  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }
  };

  static size_t aligned(size_t bytes) { return (bytes + 7) / 8 * 8; }
  void* grow(size_t bytes);

  std::unique_ptr<char, Free> bytes_;
  size_t size_ = 0;
  size_t capacity_ = 0;
  size_t taken_ = 0;
};

}  // namespace fal::rt
