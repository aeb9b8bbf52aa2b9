// Which partition owns each point.
#pragma once

#include <algorithm>
#include <string>

#include "runtime/partition/rows.h"

namespace fal::rt {

/// Runs of indices, or a part for each point.
struct Owners {
  /// The first point of each partition, and then the number of points. Empty if there are `parts`.
  std::vector<int32_t> firstPoints;
  HostArray<int32_t> parts;

  int of(int32_t point) const {
    if (firstPoints.empty()) return parts[point];
    return static_cast<int>(std::upper_bound(firstPoints.begin(), firstPoints.end(), point) -
                            firstPoints.begin()) -
           1;
  }
  int32_t points() const {
    return firstPoints.empty() ? static_cast<int32_t>(parts.size()) : firstPoints.back();
  }
  /// With more points, which go to the last partition.
  Owners extended(int32_t newPoints, int partitions) const;
};

/// Runs of indices with their `shares` of the work, which is mostly the edges. A collective.
Owners ownersByRange(const SpreadGraph& graph, const std::vector<double>& shares);

/// The work that a point is beside its edges.
constexpr int32_t pointWork = 2;

}  // namespace fal::rt
