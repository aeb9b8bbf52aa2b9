// Scalar types as run-time values, for code that is compiled once for all programs.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fal::rt {

/// A Point is an int32_t index and an Edge an int64_t one; -1 is NONE.
enum class ScalarType { None, Bool, Char, UChar, Int, UInt, Long, ULong, Float, Double, Point, Edge };

/// Calls `visit` with a zero of the C++ type that holds `type`, which is not None.
template <class Visitor>
decltype(auto) withType(ScalarType type, Visitor&& visit) {
  switch (type) {
    case ScalarType::Bool: return visit(bool{});
    case ScalarType::Char: return visit(int8_t{});
    case ScalarType::UChar: return visit(uint8_t{});
    case ScalarType::UInt: return visit(uint32_t{});
    case ScalarType::Long:
    case ScalarType::Edge: return visit(int64_t{});
    case ScalarType::ULong: return visit(uint64_t{});
    case ScalarType::Float: return visit(float{});
    case ScalarType::Double: return visit(double{});
    default: return visit(int32_t{});
  }
}

inline bool isReal(ScalarType type) { return type == ScalarType::Float || type == ScalarType::Double; }

inline size_t sizeOf(ScalarType type) {
  return type == ScalarType::None ? 0 : withType(type, [](auto value) { return sizeof value; });
}

}  // namespace fal::rt
