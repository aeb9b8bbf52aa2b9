// Reads a graph in any format.
#pragma once

#include <functional>
#include <string>

#include "runtime/graph/topology.h"

namespace fal::rt {

class Team;

struct ReadOptions {
  /// None leaves the weights unparsed. Otherwise edges without one weigh 1.
  ScalarType weightType = ScalarType::None;
  bool undirected = false;
  bool simple = false;
  /// `--format` and `--columns`; empty where the file decides.
  std::string format;
  std::string columns;
  /// The program wants ratings: a table or a general matrix has two sides, and ids are written without
  /// theirs.
  bool ratings = false;
  /// Hears of each further file that the graph is read from.
  std::function<void(const std::string&)> noteFile = nullptr;
};

/// Reads `path`, or standard input for `-`. Throws Error with the file, the line and the cause.
Topology readGraph(const std::string& path, const ReadOptions& options);
/// The same with other ranks that see the same regular file. Throws CannotShare if its format needs one
/// reader.
Topology readGraph(const std::string& path, const ReadOptions& options, Team& team);

struct GraphFile {
  Topology graph;
  /// As `--format` names it.
  std::string format;
};

/// The same, but the graph of a file without weights has none, and that of a .falg file keeps the type of its
/// own if `keepType` is set.
GraphFile readGraphFile(const std::string& path, const ReadOptions& options, bool keepType = false);

}  // namespace fal::rt
