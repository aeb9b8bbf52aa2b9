#include <algorithm>
#include <map>
#include <string_view>

#include "runtime/graph/transform.h"
#include "runtime/graph/weights.h"

namespace fal::rt {

HostArray<int64_t> originalEdges(const Topology& graph, const Topology& rebuilt) {
  const size_t weightSize = sizeOf(graph.weightType);
  const auto weightOf = [&](const Topology& of, int64_t edge) {
    return std::string_view(WeightView(of.out.weights, weightSize)[edge], weightSize);
  };
  const auto edgesTo = [](const Adjacency& out, int32_t from, int32_t to) {
    const int32_t* ends = out.ends.data();
    const auto [first, last] = std::equal_range(ends + out.offsets[from], ends + out.offsets[from + 1], to);
    return std::pair<int64_t, int64_t>(first - ends, last - ends);
  };

  HostArray<int64_t> originals(rebuilt.edges());
  for (int32_t p = 0; p < rebuilt.points; ++p) {
    for (int64_t e = rebuilt.out.offsets[p]; e < rebuilt.out.offsets[p + 1];) {
      const auto [first, last] = edgesTo(graph.out, p, rebuilt.out.ends[e]);
      const int64_t end = edgesTo(rebuilt.out, p, rebuilt.out.ends[e]).second;
      const int64_t merged = end - e < last - first ? first : -1;
      std::multimap<std::string_view, int64_t> unmatched;
      for (int64_t old = first; old < last; ++old) unmatched.emplace(weightOf(graph, old), old);
      for (; e < end; ++e) {
        const auto [match, none] = unmatched.equal_range(weightOf(rebuilt, e));
        originals[e] = match != none ? unmatched.extract(match).mapped() : merged;
      }
    }
  }
  return originals;
}

}  // namespace fal::rt
