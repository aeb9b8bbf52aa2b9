#include "runtime/partition/partitioner.h"

#include <cmath>
#include <numeric>
#include <unordered_set>

#include "runtime/base/error.h"
#include "runtime/partition/metis.h"
#include "runtime/partition/part_files.h"
#include "runtime/partition/partition_options.h"
#include "runtime/program/host_prelude.h"

namespace fal::rt {
namespace {

/// The part of the edges that lead to another partition, from a sample.
double cutOf(const SpreadGraph& graph, const Owners& owners) {
  const int64_t stride = graph.edges / 65536 + 1;
  int64_t seen = 0;
  int64_t cut = 0;
  for (const RowBlock& block : graph.blocks) {
    const int64_t* offsets = block.offsets();
    for (int64_t from = offsets[0]; from + stride <= offsets[block.count]; from += stride, ++seen) {
      const int64_t arc = from + static_cast<int64_t>(fal_hash(from) % stride);
      const auto row =
          static_cast<int32_t>(std::upper_bound(offsets, offsets + block.count, arc) - offsets - 1);
      cut += owners.of(block.row(row, 0).point) != owners.of(block.indexOf(block.lists->ends[arc])) ? 1 : 0;
    }
  }
  std::vector<int64_t> totals = {cut, seen};
  graph.transport->sum(totals);
  return static_cast<double>(totals[0]) / static_cast<double>(totals[1] + 1);
}

/// Some of the out-neighbours of each of these points.
std::vector<Message> neighboursOf(const SpreadGraph& graph, const std::vector<int32_t>& points) {
  constexpr int32_t mostEach = 256;
  std::vector<int32_t> found;
  for (const RowBlock& block : graph.blocks)
    for (const int32_t point : points) {
      if (point < block.first || point - block.first >= block.count) continue;
      const Row row = block.row(point - block.first, 0);
      found.insert(found.end(), row.ends, row.ends + std::min(row.degree, mostEach));
    }
  Message own;
  own.put(found.size());
  own.put(found.data(), found.size());
  return graph.transport->allGather(own);
}

/// Whether balls around random points have small surfaces, as in meshes and road networks. In a social
/// network nearly all of a ball is surface, and no partitioner finds a small cut.
bool hasSmallCuts(const SpreadGraph& graph, size_t partitions) {
  constexpr int seeds = 16;
  const size_t wanted = std::min<size_t>(graph.header->points / partitions / 2, 20000);
  for (int seed = 1; seed <= seeds; ++seed) {
    std::vector<int32_t> surface = {static_cast<int32_t>(fal_hash(seed) % graph.header->points)};
    std::unordered_set<int32_t> ball(surface.begin(), surface.end());
    while (!surface.empty() && ball.size() < wanted) {
      std::vector<Message> messages = neighboursOf(graph, surface);
      surface.clear();
      for (Message& message : messages) {
        const auto count = message.take<size_t>();
        const auto* ends = message.take<int32_t>(count);
        std::copy_if(ends, ends + count, std::back_inserter(surface),
                     [&](int32_t p) { return ball.insert(p).second; });
      }
    }
    if (!surface.empty()) return 3 * surface.size() < ball.size();
  }
  return false;
}

bool paysToRunMetis(const SpreadGraph& graph, const Owners& ranges, size_t partitions) {
  constexpr int64_t fewEdges = 1 << 16;
  constexpr double smallCut = 0.1;
  const bool inSlots = !graph.blocks.empty() && graph.blocks.front().indexOfSlot != nullptr;
  return graph.edges >= fewEdges && !inSlots && metisCanTake(graph.header->points, graph.edges) &&
         graph.transport->shared(hasMetis()) && cutOf(graph, ranges) > smallCut &&
         hasSmallCuts(graph, partitions);
}

/// The same however the rows are spread.
uint64_t fingerprint(const SpreadGraph& graph, const std::vector<double>& shares) {
  uint64_t sum = 0;
  graph.forEachRow([&](const RowBlock& block, const Row& row) {
    uint64_t hash = row.point;
    for (int32_t arc = 0; arc < row.degree; ++arc)
      hash = hash * 0x9e3779b97f4a7c15U + block.indexOf(row.ends[arc]) + 1;
    sum += fal_hash(hash);
  });
  // This sum wraps, which Transport::sum's signed one may not.
  const std::vector<uint64_t> ofRanks = graph.transport->gathered(sum);
  sum = std::accumulate(ofRanks.begin(), ofRanks.end(), uint64_t{0});
  // Measured shares differ a little from run to run.
  for (const double share : shares)
    sum = fal_hash(sum + std::lround(share * 8 * static_cast<double>(shares.size())));
  return sum;
}

HostArray<int32_t> partsByMetis(const SpreadGraph& graph, const std::vector<double>& shares) {
  const bool leads = graph.transport->rank() == 0;
  const auto partitions = static_cast<int>(shares.size());
  const uint64_t key = fingerprint(graph, shares);
  HostArray<int32_t> parts(graph.header->points);
  if (graph.transport->shared(leads && readCachedParts(key, partitions, parts))) return parts;
  Topology whole = headerOf(*graph.header);
  whole.weightType = ScalarType::None;
  whole.out = gatherLists({&whole, graph.edges, graph.blocks, graph.transport}, false);
  if (!leads) return parts;
  parts = metisParts(std::move(whole), shares);
  cacheParts(key, parts);
  return parts;
}

}  // namespace

Owners chooseOwners(const SpreadGraph& graph, const std::vector<double>& shares, const std::string& method,
                    std::string& chosen) {
  const bool fromFile = !isPartitioner(method);
  if (!fromFile) {
    Owners ranges = ownersByRange(graph, shares);
    chosen = "range";
    if (shares.size() == 1 || method == "range") return ranges;
    if (method == "auto" && !paysToRunMetis(graph, ranges, shares.size())) return ranges;
  }
  chosen = fromFile ? "file" : "metis";
  Owners owners;
  if (!fromFile)
    owners.parts = partsByMetis(graph, shares);
  else if (graph.transport->rank() == 0)
    owners.parts = readPartFile(method, graph.header->points, static_cast<int>(shares.size()));
  else
    owners.parts = HostArray<int32_t>(graph.header->points);
  graph.transport->broadcast(owners.parts.data(), owners.parts.memory().size());
  return owners;
}

}  // namespace fal::rt
