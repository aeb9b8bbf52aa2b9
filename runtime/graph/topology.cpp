#include "runtime/graph/topology.h"

#include <algorithm>

#include "runtime/base/parallel.h"

namespace fal::rt {

void parallelPoints(const Adjacency& adjacency, const std::function<void(int32_t, int32_t)>& visit) {
  const auto& offsets = adjacency.offsets;
  if (offsets.size() < 2) return;
  // A point counts as one edge, so that long runs of isolated points are shared out too.
  const auto pointAt = [&](size_t work) {
    const int64_t* found =
        std::partition_point(offsets.begin(), offsets.end() - 1, [&](const int64_t& offset) {
          return offset + (&offset - offsets.begin()) < static_cast<int64_t>(work);
        });
    return static_cast<int32_t>(found - offsets.begin());
  };
  parallelRanges(adjacency.ends.size() + offsets.size() - 1, size_t{1} << 17,
                 [&](size_t begin, size_t end) { visit(pointAt(begin), pointAt(end)); });
}

}  // namespace fal::rt
