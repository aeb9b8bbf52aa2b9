#include "runtime/driver/graph_data.h"

#include <algorithm>
#include <limits>

#include "runtime/base/stopwatch.h"

namespace fal::rt {
namespace {

std::pair<double, double> rangeOf(const Adjacency& lists, ScalarType type) {
  return withType(type, [&](auto zero) {
    const auto* weights = static_cast<const decltype(zero)*>(lists.weights.data());
    auto least = weights[0];
    auto greatest = weights[0];
    const auto edges = static_cast<int64_t>(lists.ends.size());
#pragma omp parallel for simd reduction(min : least) reduction(max : greatest) if (parallel : edges > 1 << 20)
    for (int64_t e = 0; e < edges; ++e) {
      least = std::min(least, weights[e]);
      greatest = std::max(greatest, weights[e]);
    }
    return std::pair(static_cast<double>(least), static_cast<double>(greatest));
  });
}

/// A guess at what a region keeps on the devices: the lists of both sides, and a few properties.
double deviceBytes(const SpreadGraph& graph) {
  return 2.0 * static_cast<double>(graph.edges * (4 + graph.weightBytes())) + 48.0 * graph.header->points + 1;
}

}  // namespace

GraphData::GraphData(Topology topology, Transport& transport, Stats& stats)
    : transport_(transport), stats_(stats), header_(headerOf(topology)) {
  keepWhole(std::move(topology));
}

GraphData::GraphData(Slab slab, Transport& transport, Stats& stats)
    : transport_(transport), stats_(stats), header_(headerOf(slab.rows)) {
  if (transport.size() == 1) {
    keepWhole(std::move(slab.rows));
    return;
  }
  const std::vector<int32_t> degrees = transport.gathered(maxDegree(slab.rows.out));
  const int32_t points = header_.points;
  shape_ = {slab.edges,
            slab.edges,
            points,
            points,
            0,
            points,
            header_.undirected ? 1 : 0,
            *std::max_element(degrees.begin(), degrees.end())};
  slab_ = std::move(slab);
}

void GraphData::keepWhole(Topology topology) { shape_ = whole_.emplace(std::move(topology), stats_).shape(); }

SpreadGraph GraphData::rows() {
  SpreadGraph graph = {&header_, shape_.edges, {}, &transport_};
  const int64_t rank = transport_.rank();
  if (slab_) {
    const int32_t first = slab_->firstPoints[rank];
    graph.blocks = {{&slab_->rows.out, slab_->firstPoints[rank + 1] - first, nullptr, first, 0}};
  } else if (whole_) {
    const auto first = static_cast<int32_t>(header_.points * rank / transport_.size());
    const auto last = static_cast<int32_t>(header_.points * (rank + 1) / transport_.size());
    graph.blocks = {{&whole_->topology().out, last - first, nullptr, first, first}};
  } else {
    graph.blocks = distributions_.begin()->second->rows();
  }
  return graph;
}

WholeGraph& GraphData::whole() {
  if (!whole_) {
    const Stopwatch stopwatch(stats_.prepareSeconds);
    Topology topology = headerOf(header_);
    topology.out = gatherLists(rows(), true);
    slab_.reset();
    return whole_.emplace(std::move(topology), stats_);
  }
  return *whole_;
}

const std::shared_ptr<Distribution>& GraphData::distribution(Partitions& partitions, const Deal& deal,
                                                             Reach reach) {
  if (const auto found = distributions_.find({&deal, reach}); found != distributions_.end())
    return found->second;
  if (reach == Reach::AllEdges) whole();
  const Stopwatch stopwatch(stats_.prepareSeconds);
  const SpreadGraph graph = rows();
  const auto shares = [&] { return partitions.shares(deal, deviceBytes(graph)); };
  if (reach == Reach::AllEdges)
    return distributions_[{&deal, reach}] =
               std::make_shared<Distribution>(deal, shape_, ownersByRange(graph, shares()));

  const PartitionOptions& options = partitions.options();
  if (owners_.count(&deal) == 0) {
    const Stopwatch choosing(stats_.partitionSeconds);
    owners_[&deal] = chooseOwners(graph, shares(), options.method, stats_.partitioner);
  }
  auto made = std::make_shared<Distribution>(deal, graph, shape_, owners_[&deal], reach == Reach::AllPoints,
                                             options.shuffleSlots, stats_);
  slab_.reset();
  return distributions_[{&deal, reach}] = std::move(made);
}

std::pair<double, double> GraphData::weightRange() {
  if (shape_.edges == 0 || header_.weightType == ScalarType::None) return {1, 1};
  if (!weightRange_) {
    const Stopwatch stopwatch(stats_.prepareSeconds);
    struct Range {
      double least = std::numeric_limits<double>::infinity();
      double greatest = -std::numeric_limits<double>::infinity();

      void widen(double low, double high) { *this = {std::min(least, low), std::max(greatest, high)}; }
    } range;
    for (const RowBlock& block : rows().blocks) {
      if (block.lists->ends.size() == 0) continue;
      const auto [least, greatest] = rangeOf(*block.lists, header_.weightType);
      range.widen(least, greatest);
    }
    for (const Range& other : transport_.gathered(range)) range.widen(other.least, other.greatest);
    weightRange_ = {range.least, range.greatest};
  }
  return *weightRange_;
}

}  // namespace fal::rt
