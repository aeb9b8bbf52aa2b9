// The names that a file gives to points.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fal::rt {

/// Maps between ids and indices. Indices follow the order of the ids.
class Ids {
 public:
  virtual ~Ids() = default;
  /// Appends the id of a point as the file wrote it.
  virtual void append(int32_t index, std::string& text) const = 0;
  /// The index of the point with this id, or -1.
  virtual int32_t find(std::string_view id) const = 0;
};

}  // namespace fal::rt
