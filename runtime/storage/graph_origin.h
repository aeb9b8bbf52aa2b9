// How a graph follows from a file, which a checkpoint keeps instead of the graph.
#pragma once

#include <string>

namespace fal::rt {

struct GraphOrigin {
  /// Checkpoints hold these letters.
  enum class Step : char { MakeUndirected = 'u', MakeSimple = 's', MergeEdges = 'm' };

  std::string path;
  bool ratings = false;
  /// What was done to it since, in order.
  std::string steps;
};

}  // namespace fal::rt
