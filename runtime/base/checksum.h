// The CRC-32 that .falg files and checkpoints hold.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <string_view>

namespace fal::rt {

/// Of the bytes that gave `before`, followed by these.
inline uint32_t checksumOf(std::string_view bytes, uint32_t before = 0) {
  // zlib takes a null pointer as a request for the first value.
  return bytes.empty() ? before : crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace fal::rt
