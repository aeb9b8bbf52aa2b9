#include "runtime/partition/metis.h"

#include <fmt/format.h>

#include "runtime/base/error.h"

#ifdef FALC_METIS_LIBRARY
#include <dlfcn.h>
#include <metis.h>

#include <limits>

#include "runtime/graph/transform.h"
#include "runtime/partition/owners.h"
#endif

namespace fal::rt {
namespace {

[[noreturn]] void refuse(const std::string& cause) { throw Error(cause + "; use --partition range"); }

}  // namespace

#ifdef FALC_METIS_LIBRARY
namespace {

auto* kWay() {
  static void* const library = dlopen(FALC_METIS_LIBRARY, RTLD_NOW);
  return reinterpret_cast<decltype(&METIS_PartGraphKway)>(
      library != nullptr ? dlsym(library, "METIS_PartGraphKway") : nullptr);
}

/// METIS prints complaints, and leaves parts empty, where there are hardly more points than parts.
HostArray<int32_t> dealtInOrder(int32_t points, size_t partitions) {
  HostArray<int32_t> parts(points);
  for (int32_t p = 0; p < points; ++p) parts[p] = static_cast<int32_t>(p * partitions / points);
  return parts;
}

}  // namespace

bool hasMetis() { return kWay() != nullptr; }

bool metisCanTake(int32_t points, int64_t edges) {
  return 2 * edges + int64_t{pointWork} * points < std::numeric_limits<idx_t>::max();
}

HostArray<int32_t> metisParts(Topology graph, const std::vector<double>& shares) {
  if (!hasMetis()) refuse("METIS is not installed: " FALC_METIS_LIBRARY " cannot be loaded");
  if (!metisCanTake(graph.points, graph.edges()))
    refuse(fmt::format("{} edges are too many for METIS's {}-bit numbers", graph.edges(), IDXTYPEWIDTH));
  if (shares.size() == 1 || static_cast<size_t>(graph.points) < 8 * shares.size())
    return dealtInOrder(graph.points, shares.size());

  // Its balance is of the graph as it is. Its input must be symmetric, without loops or parallel edges.
  std::vector<idx_t> work(graph.points);
  for (int32_t p = 0; p < graph.points; ++p)
    work[p] = static_cast<idx_t>(graph.out.offsets[p + 1] - graph.out.offsets[p] + pointWork);
  if (!graph.undirected) graph = madeUndirected(std::move(graph));
  if (!graph.simple) graph = madeSimple(graph);
  std::vector<idx_t> offsets(graph.out.offsets.begin(), graph.out.offsets.end());
  std::vector<idx_t> ends(graph.out.ends.begin(), graph.out.ends.end());
  ends.push_back(0);
  graph.out = {};

  std::vector<real_t> targets(shares.begin(), shares.end());
  std::vector<idx_t> found(graph.points);
  idx_t points = graph.points;
  idx_t constraints = 1;
  auto partitions = static_cast<idx_t>(shares.size());
  idx_t cut = 0;
  const int status = kWay()(&points, &constraints, offsets.data(), ends.data(), work.data(), nullptr, nullptr,
                            &partitions, targets.data(), nullptr, nullptr, &cut, found.data());
  if (status != METIS_OK) refuse(status == METIS_ERROR_MEMORY ? "METIS ran out of memory" : "METIS failed");
  HostArray<int32_t> parts(graph.points);
  std::copy(found.begin(), found.end(), parts.begin());
  return parts;
}
#else
bool hasMetis() { return false; }
bool metisCanTake(int32_t /*points*/, int64_t /*edges*/) { return false; }
HostArray<int32_t> metisParts(Topology /*graph*/, const std::vector<double>& /*shares*/) {
  refuse("falc was built without METIS");
}
#endif

}  // namespace fal::rt
