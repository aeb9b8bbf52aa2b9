// Values as the bytes that they have in memory, for binary files and for messages between ranks.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "runtime/base/error.h"

namespace fal::rt {

template <class T>
std::string_view bytesOf(const T* values, size_t count = 1) {
  return {static_cast<const char*>(static_cast<const void*>(values)), count * sizeof(T)};
}

template <class T>
T loadAs(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

/// Appends a vector, a string or a HostArray after its length, as `ByteReader::list` takes it.
template <class List>
void appendList(const List& list, std::string& bytes) {
  const uint64_t count = list.size();
  bytes += bytesOf(&count);
  bytes += bytesOf(list.data(), count);
}

/// Takes values off the front of some bytes. Throws Error where they run out.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }

  std::string_view take(uint64_t count, size_t size = 1) {
    if (size > 0 && count > rest_.size() / size) throw Error("the data end too early");
    const std::string_view taken = rest_.substr(0, count * size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class T>
  T value() {
    T result;
    std::memcpy(&result, take(sizeof result).data(), sizeof result);
    return result;
  }

  void copyTo(void* place, size_t bytes) { take(bytes).copy(static_cast<char*>(place), bytes); }

  /// A vector, a string or a HostArray.
  template <class List>
  List list() {
    const auto count = value<uint64_t>();
    const std::string_view bytes = take(count, sizeof(*std::declval<List>().data()));
    List result;
    if constexpr (std::is_copy_constructible_v<List>)
      result.resize(count);
    else
      result = List(count);
    bytes.copy(static_cast<char*>(static_cast<void*>(result.data())), bytes.size());
    return result;
  }

 private:
  std::string_view rest_;
};

}  // namespace fal::rt
