#include "runtime/storage/graph_data.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/stopwatch.h"
#include "runtime/partition/partitioner.h"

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
    : transport_(transport), stats_(stats) {
  keepWhole(std::move(topology));
}

GraphData::GraphData(Slab slab, Transport& transport, Stats& stats)
    : transport_(transport), stats_(stats), header_(headerOf(slab.rows)) {
  if (transport.size() == 1) {
    keepWhole(std::move(slab.rows));
    return;
  }
  const std::vector<int32_t> degrees = transport.gathered(maxDegree(slab.rows.out));
  shape_ = wholeShape(header_, slab.edges, *std::max_element(degrees.begin(), degrees.end()));
  slab_ = std::move(slab);
}

std::shared_ptr<GraphData> GraphData::changeable(GraphData& original) {
  std::shared_ptr<GraphData> copy(new GraphData(original.transport_, original.stats_));
  copy->owners_ = original.owners_;
  if (original.changed_) {
    copy->changed_ = std::make_unique<ChangedArrays>(original.stats_, *original.changing());
    return copy;
  }
  const Topology& topology = original.topology();
  const Stopwatch stopwatch(original.stats_.prepareSeconds);
  copy->changed_ = std::make_unique<ChangedArrays>(original.stats_, topology);
  copy->changing()->weightRange = original.weightRange_;
  return copy;
}

void GraphData::keepWhole(Topology topology) {
  header_ = headerOf(topology);
  shape_ = whole_.emplace(std::move(topology), stats_).shape();
}

void GraphData::dropOutdated() {
  if (!changed_ || std::exchange(version_, changing()->version()) == changing()->version()) return;
  whole_.reset();
  for (auto next = distributions_.begin(); next != distributions_.end();) {
    const bool holds =
        next->first.second == Reach::AllEdges && next->second->layout(0).shape.points == shape().points;
    next = holds ? std::next(next) : distributions_.erase(next);
  }
}

SpreadGraph GraphData::rows() {
  if (changed_) whole();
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
    if (distributions_.empty()) throw Error("an earlier failure has lost the graph; read it again");
    graph.blocks = distributions_.begin()->second->rows();
  }
  return graph;
}

WholeGraph& GraphData::whole() {
  dropOutdated();
  if (changed_ && !whole_) keepWhole(changing()->packed());
  if (!whole_) {
    const Stopwatch stopwatch(stats_.prepareSeconds);
    Topology topology = headerOf(header_);
    topology.out = gatherLists(rows(), true);
    slab_.reset();
    return whole_.emplace(std::move(topology), stats_);
  }
  return *whole_;
}

const Memory& GraphData::part(GraphPart which) {
  if (changed_) return changed_->part(which);
  // A graph that is still spread over the ranks has no holes, and need not be gathered to say so.
  return (which & ledgerParts) != 0 && !whole_ ? nothing_ : whole().part(which);
}

/// Points stay with their owners until the graph has doubled.
const Owners& GraphData::ownersFor(Partitions& partitions, const Deal& deal, bool byRange) {
  Ownership& kept = owners_[{&deal, byRange}];
  const int64_t size = shape().edges + shape().points;
  if (kept.owners && size <= 2 * kept.size) {
    if (kept.owners->points() < shape().points)
      kept.owners = std::make_shared<Owners>(kept.owners->extended(shape().points, deal.count()));
    return *kept.owners;
  }
  const SpreadGraph graph = rows();
  const std::vector<double> shares = partitions.shares(deal, deviceBytes(graph));
  const std::string& method = partitions.options().method;
  // A file knows nothing of the points that a program adds.
  if (byRange || (graph.header->grown && !isPartitioner(method))) {
    kept = {std::make_shared<Owners>(ownersByRange(graph, shares)), size};
  } else {
    const Stopwatch choosing(stats_.partitionSeconds);
    kept = {std::make_shared<Owners>(chooseOwners(graph, shares, method, stats_.partitioner)), size};
  }
  return *kept.owners;
}

const std::shared_ptr<Distribution>& GraphData::distribution(Partitions& partitions, const Deal& deal,
                                                             Reach reach) {
  dropOutdated();
  if (const auto found = distributions_.find({&deal, reach}); found != distributions_.end())
    return found->second;
  if (reach == Reach::AllEdges && !changed_) whole();
  // Laying a changing graph out again is part of what its changes cost.
  double uncounted = 0;
  const Stopwatch stopwatch(changed_ ? uncounted : stats_.prepareSeconds);
  const Owners& owners = ownersFor(partitions, deal, reach == Reach::AllEdges);
  if (reach == Reach::AllEdges)
    return distributions_[{&deal, reach}] = std::make_shared<Distribution>(deal, shape(), owners);

  SpreadGraph graph = rows();
  // Its lists go as they are dealt out, so even a failure must not leave it here.
  std::optional<Slab> slab = std::exchange(slab_, std::nullopt);
  if (slab) {
    graph.blocks.front().lists = &slab->rows.out;
    graph.blocks.front().disposable = true;
  }
  auto made = std::make_shared<Distribution>(deal, graph, shape_, owners, reach == Reach::AllPoints,
                                             partitions.options().shuffleSlots, stats_);
  return distributions_[{&deal, reach}] = std::move(made);
}

std::pair<double, double> GraphData::weightRange() {
  if (shape().edges == 0 || header().weightType == ScalarType::None) return {1, 1};
  auto& known = changed_ ? changing()->weightRange : weightRange_;
  if (!known) {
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
    known = {range.least, range.greatest};
  }
  return *known;
}

}  // namespace fal::rt
