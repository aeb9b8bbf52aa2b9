// A hash for names that outlive the process, which std::hash does not promise.
#pragma once

#include <cstdint>
#include <string_view>

namespace fal::rt {

/// FNV-1a.
constexpr uint64_t stableHash(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

}  // namespace fal::rt
