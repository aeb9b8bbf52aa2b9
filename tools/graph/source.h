// Reads a graph when there is no program to say what its weights are.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "runtime/io/read/read_graph.h"

namespace fal {

struct GraphSource {
  std::string path;
  rt::ReadOptions options;
  /// `--weights`. Without it they get the narrowest of int, long and double that holds them all exactly.
  std::optional<rt::ScalarType> weightType;

  rt::GraphFile read() const;
  /// Programs that use no weights read a file whose third column is anything. This gives the graph without
  /// weights then, and says in `unreadable` what is wrong with them.
  rt::GraphFile readWithAnyWeights(std::string& unreadable) const;
};

/// The types of weights by the names that Fal and `--weights` give them.
const std::map<std::string, rt::ScalarType>& weightTypesByName();

}  // namespace fal
