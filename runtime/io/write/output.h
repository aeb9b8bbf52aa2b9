// Where `output` writes.
#pragma once

#include <functional>
#include <string>

#include "runtime/graph/topology.h"
#include "runtime/io/streams/destination.h"
#include "runtime/io/table.h"

namespace fal::rt {

/// Standard output, or a file that appears whole or not at all. The file's extension chooses the format.
class Output {
 public:
  /// An empty path is standard output. Throws Error at once if the file cannot be made.
  explicit Output(const std::string& path) : to_(path) {}

  void write(const Table& table);
  /// Writes `src dst weight` for each edge, an undirected one once.
  void write(const Topology& graph);
  /// Writes text as it is.
  void write(std::string_view text);
  /// Flushes, and puts the file in place. Without this call an existing file stays as it was.
  void commit() { to_.commit(); }

  // For going on in another run.
  void copyTo(std::function<void(std::string_view)> copy) { to_.copy = std::move(copy); }
  /// Writes bytes that an earlier run's copy got.
  void repeat(std::string_view bytes) { to_.write(bytes); }
  /// What later writes must know of earlier ones.
  std::string progress() const;
  void setProgress(const std::string& progress);

 private:
  bool holdsOneThing() const;
  /// Comes before each table or graph.
  void claim();

  Destination to_;
  bool used_ = false;
  /// Tables of one shape that follow each other share their header.
  std::string lastHeader_;
};

}  // namespace fal::rt
