// `falc graph partition`.
#pragma once

#include <string>

#include "runtime/graph/topology.h"

namespace fal {

constexpr int mostParts = 1 << 20;

struct PartitionRequest {
  /// 0 for as many as a part file has.
  int parts = 0;
  /// As `--partition` takes it.
  std::string method = "auto";
  /// A part file to write, if any.
  std::string output;
};

/// Deals the points out as a run would, and gives `key: value` lines on cut, mirrors and balance.
std::string partitionGraph(const rt::Topology& graph, const PartitionRequest& request);

}  // namespace fal
