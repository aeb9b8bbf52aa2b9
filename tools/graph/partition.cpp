#include "tools/graph/partition.h"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/graph/transform.h"
#include "runtime/partition/part_files.h"
#include "runtime/partition/partition_options.h"
#include "runtime/partition/partitioner.h"

namespace fal {
namespace {

struct Quality {
  int64_t cutArcs = 0;
  std::vector<int64_t> points;
  std::vector<int64_t> work;
  std::vector<int64_t> mirrors;
};

Quality measure(const rt::Topology& graph, const rt::HostArray<int32_t>& parts, int count) {
  const std::vector<int64_t> zeros(count);
  Quality quality = {0, zeros, zeros, zeros};
  const rt::Adjacency in = graph.undirected ? rt::Adjacency{} : rt::transposed(graph);
  std::vector<const rt::Adjacency*> sides = {&graph.out};
  if (!graph.undirected) sides.push_back(&in);
  std::vector<int32_t> lastMirrored(count, -1);
  for (int32_t p = 0; p < graph.points; ++p) {
    quality.points[parts[p]] += 1;
    quality.work[parts[p]] += graph.out.offsets[p + 1] - graph.out.offsets[p] + rt::pointWork;
    for (const rt::Adjacency* side : sides)
      for (int64_t arc = side->offsets[p]; arc < side->offsets[p + 1]; ++arc) {
        const int32_t other = parts[side->ends[arc]];
        if (other == parts[p]) continue;
        quality.cutArcs += side == &graph.out ? 1 : 0;
        quality.mirrors[other] += std::exchange(lastMirrored[other], p) != p ? 1 : 0;
      }
  }
  return quality;
}

int64_t sumOf(const std::vector<int64_t>& counts) {
  return std::accumulate(counts.begin(), counts.end(), int64_t{0});
}
int64_t mostOf(const std::vector<int64_t>& counts) { return *std::max_element(counts.begin(), counts.end()); }
double ratio(int64_t part, int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

double balanceOf(const std::vector<int64_t>& counts) {
  return std::max(1.0, ratio(mostOf(counts) * static_cast<int64_t>(counts.size()), sumOf(counts)));
}

}  // namespace

std::string partitionGraph(const rt::Topology& graph, const PartitionRequest& request) {
  int count = request.parts;
  if (count == 0) {
    if (rt::isPartitioner(request.method))
      throw rt::Error("--parts is needed, unless --partition names a file");
    const rt::HostArray<int32_t> given = rt::readPartFile(request.method, graph.points, 0);
    const int64_t last = graph.points > 0 ? *std::max_element(given.begin(), given.end()) : 0;
    if (last >= mostParts)
      throw rt::Error(
          fmt::format("{}: part {} is beyond the limit of {} parts", request.method, last, mostParts));
    count = static_cast<int>(last) + 1;
  }
  const std::unique_ptr<rt::Transport> alone = rt::singleProcess();
  std::string method;
  const rt::Owners owners =
      rt::chooseOwners({&graph, graph.edges(), {{&graph.out, graph.points}}, alone.get()},
                       std::vector<double>(count, 1.0 / count), request.method, method);
  const rt::HostArray<int32_t> parts(graph.points);
  for (int32_t p = 0; p < graph.points; ++p) parts[p] = owners.of(p);
  if (!request.output.empty()) rt::writePartFile(request.output, parts);

  const Quality quality = measure(graph, parts, count);
  return fmt::format(
      "method: {}\nparts: {}\nempty parts: {}\ncut edges: {}\ncut: {:.2f}%\nmirrors: {}\nmost mirrors: {}\n"
      "work balance: {:.3f}\npoint balance: {:.3f}\n",
      method, count, std::count(quality.points.begin(), quality.points.end(), 0),
      quality.cutArcs / (graph.undirected ? 2 : 1), 100 * ratio(quality.cutArcs, graph.edges()),
      sumOf(quality.mirrors), mostOf(quality.mirrors), balanceOf(quality.work), balanceOf(quality.points));
}

}  // namespace fal
