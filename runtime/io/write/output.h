// Where `output` writes.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/graph/topology.h"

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
};

/// Standard output, or a file that appears whole or not at all. The file's extension chooses the format.
class Output {
 public:
  /// An empty path is standard output. Throws Error at once if the file cannot be made.
  explicit Output(const std::string& path);
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  void write(const Table& table);
  /// Writes `src dst weight` for each edge, an undirected one once.
  void write(const Topology& graph);
  /// Writes text as it is.
  void write(std::string_view text);
  /// Flushes, and puts the file in place. Without this call an existing file stays as it was.
  void commit();

  // For going on in another run.
  void copyTo(std::function<void(std::string_view)> copy);
  /// Writes bytes that an earlier run's copy got.
  void repeat(std::string_view bytes);
  /// What later writes must know of earlier ones.
  std::string progress() const;
  void setProgress(const std::string& progress);

 private:
  struct Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace fal::rt
