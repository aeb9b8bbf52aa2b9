// Weights whose type is known only at run time.
#pragma once

#include <cstring>

#include "runtime/base/bytes.h"
#include "runtime/base/memory.h"
#include "runtime/base/scalar_type.h"

namespace fal::rt {

/// A view of an array of weights of `size` bytes each: 0, 1, 4 or 8.
struct WeightView {
  char* bytes = nullptr;
  size_t size = 0;

  WeightView(void* data, size_t weightSize) : bytes(static_cast<char*>(data)), size(weightSize) {}
  WeightView(const Memory& memory, size_t weightSize) : WeightView(memory.data(), weightSize) {}

  char* operator[](size_t i) const { return bytes + i * size; }

  /// The branches always go one way, and cost less than an instantiation of each loop for each size.
  void set(size_t i, const void* weight) const {
    if (size == 0) return;
    if (size == 4) {
      std::memcpy(bytes + i * 4, weight, 4);
    } else if (size == 8) {
      std::memcpy(bytes + i * 8, weight, 8);
    } else {
      std::memcpy(bytes + i, weight, 1);
    }
  }
};

}  // namespace fal::rt
