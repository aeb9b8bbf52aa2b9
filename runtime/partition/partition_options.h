// What the command line says about partitions.
#pragma once

#include <string>

namespace fal::rt {

/// Whether it names a method, and not a file.
inline bool isPartitioner(const std::string& word) {
  return word == "auto" || word == "metis" || word == "range";
}

struct PartitionOptions {
  /// `auto`, `metis`, `range` or a file.
  std::string method = "auto";
  /// At least this many.
  int count = 1;
  /// A test: it shows up code that takes a slot for an index.
  bool shuffleSlots = false;
};

}  // namespace fal::rt
