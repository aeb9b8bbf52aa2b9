#include "runtime/partition/owners.h"

#include <algorithm>

namespace fal::rt {

Owners Owners::extended(int32_t newPoints, int partitions) const {
  if (!firstPoints.empty()) {
    Owners ranges = {firstPoints, {}};
    ranges.firstPoints.back() = newPoints;
    return ranges;
  }
  Owners owners = {{}, HostArray<int32_t>(newPoints)};
  std::fill(std::copy(parts.begin(), parts.end(), owners.parts.begin()), owners.parts.end(), partitions - 1);
  return owners;
}

Owners ownersByRange(const SpreadGraph& graph, const std::vector<double>& shares) {
  // Work is counted in runs of points, so that the counts stay small however the rows are spread.
  const int64_t points = graph.header->points;
  const int64_t run = points / (256 * static_cast<int64_t>(shares.size())) + 1;
  std::vector<int64_t> work(points / run + 1);
  graph.forEachRow([&](const RowBlock&, const Row& row) { work[row.point / run] += row.degree + pointWork; });
  graph.transport->sum(work);

  Owners owners;
  owners.firstPoints = {0};
  const auto total = static_cast<double>(graph.edges + pointWork * points);
  double wanted = 0;
  int64_t done = 0;
  size_t next = 0;
  for (const double share : shares) {
    wanted += share * total;
    while (next < work.size() && static_cast<double>(2 * done + work[next]) < 2 * wanted)
      done += work[next++];
    owners.firstPoints.push_back(static_cast<int32_t>(std::min(points, static_cast<int64_t>(next) * run)));
  }
  owners.firstPoints.back() = graph.header->points;
  return owners;
}

}  // namespace fal::rt
