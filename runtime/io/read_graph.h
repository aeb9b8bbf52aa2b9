// Reads a graph in any format.
#pragma once

#include <string>

#include "runtime/graph/topology.h"

namespace fal::rt {

struct ReadOptions {
  /// None leaves the weights unparsed. Otherwise edges without one weigh 1.
  ScalarType weightType = ScalarType::None;
  bool undirected = false;
  bool simple = false;
  /// `--format` and `--columns`; empty where the file decides.
  std::string format;
  std::string columns;
};

/// Reads `path`, or standard input for `-`. Throws Error with the file, the line and the cause.
Topology readGraph(const std::string& path, const ReadOptions& options);

}  // namespace fal::rt
