// Columns of a program's values, as they are written to a file or read from one.
#pragma once

#include <string>
#include <vector>

#include "runtime/base/scalar_type.h"
#include "runtime/ids/ids.h"

namespace fal::rt {

/// One scalar for each row, `stride` bytes apart.
struct Column {
  std::string name;
  ScalarType type = ScalarType::None;
  const void* data = nullptr;
  size_t stride = 0;
};

struct Table {
  int64_t rows = 0;
  /// Names points: the rows, and the values of Point columns. Null if there are none.
  const Ids* ids = nullptr;
  /// Whether each row is a point, and so begins with its id.
  bool ofPoints = false;
  /// The point of each row, which also indexes the columns. Null for all points in order.
  const int32_t* points = nullptr;
  std::vector<Column> columns;
  /// A matrix has no header, and is a Matrix Market array unless the extension names another format.
  bool matrix = false;
  /// Instead of `points`: the index of each row's edge.
  const int64_t* edges = nullptr;

  int64_t indexOf(int64_t row) const {
    return points != nullptr ? points[row] : edges != nullptr ? edges[row] : row;
  }
  const void* cell(const Column& column, int64_t row) const {
    return static_cast<const char*>(column.data) + indexOf(row) * column.stride;
  }
};

}  // namespace fal::rt
