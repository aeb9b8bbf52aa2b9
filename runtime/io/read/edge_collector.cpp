#include "runtime/io/read/edge_collector.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/parallel.h"
#include "runtime/base/text.h"
#include "runtime/graph/edge_exchange.h"
#include "runtime/graph/weights.h"
#include "runtime/io/read/weight_conversion.h"

namespace fal::rt {

void IdBuffer::addName(std::string_view name) {
  if (name.empty()) throw Error("an id is missing");
  if (!coded_) table_->encodeNumbers(values_.data(), values_.size());
  coded_ = true;
  encodeNames();
  names_.push_back(name);
}

void IdBuffer::encodeNames() {
  const size_t first = values_.size();
  values_.resize(first + names_.size());
  table_->encode(names_.data(), names_.size(), values_.data() + first);
  names_.clear();
}

IdColumn IdBuffer::take() {
  if (size() == 0) return {};
  encodeNames();
  IdColumn column{HostArray<uint32_t>(size()), std::exchange(coded_, false)};
  std::copy(values_.begin(), values_.end(), column.values.begin());
  values_.clear();
  return column;
}

EdgeSink::EdgeSink(ScalarType weightType, NameTable& sourceNames, NameTable& targetNames)
    : weightType_(weightType),
      weightSize_(sizeOf(weightType)),
      sources_(sourceNames),
      targets_(targetNames),
      points_(sourceNames) {
  if (weightSize_ > 0) parseWeight("1", weightType, DecimalMark::Point, &one_);
}

void* EdgeSink::lastWeight() {
  while (weights_.size() < sources_.size()) weights_.push_back(one_);
  return &weights_.back();
}

void EdgeSink::negateLastWeight() {
  if (weightSize_ > 0) negateWeight(weightType_, lastWeight());
}

EdgeCollector::EdgeCollector(Team& team, ScalarType weightType, Sides sides)
    : team_(team), sides_(std::move(sides)) {
  graph_.weightType = weightType;
}

EdgeCollector::Block EdgeCollector::takeBlock(EdgeSink& sink) {
  Block block;
  const size_t count = sink.sources_.size();
  if (!sink.weights_.empty()) {
    sink.lastWeight();
    block.weights = Memory(count * sink.weightSize_);
    const WeightView weights(block.weights, sink.weightSize_);
    for (size_t i = 0; i < count; ++i) weights.set(i, &sink.weights_[i]);
    sink.weights_.clear();
  }
  block.sources = sink.sources_.take();
  block.targets = sink.targets_.take();
  block.points = sink.points_.take();
  return block;
}

void EdgeCollector::addBlock(size_t index, const std::function<void(EdgeSink&)>& fill) {
  std::unique_lock lock(mutex_);
  if (idleSinks_.empty()) idleSinks_.emplace_back(graph_.weightType, names_[0], names_[bipartite() ? 1 : 0]);
  EdgeSink sink = std::move(idleSinks_.back());
  idleSinks_.pop_back();
  lock.unlock();
  fill(sink);
  Block block = takeBlock(sink);
  lock.lock();
  idleSinks_.push_back(std::move(sink));
  if (blocks_.size() <= index) blocks_.resize(index + 1);
  blocks_[index] = std::move(block);
}

void EdgeCollector::collect(TextFile& file, Dialect dialect,
                            const std::function<void(Tokenizer&, EdgeSink&)>& parse) {
  const size_t first = blocks_.size();
  file.forEachChunk(dialect, TextFile::Order::Any, [&](size_t index, Tokenizer& rows) {
    addBlock(first + index, [&](EdgeSink& sink) { parse(rows, sink); });
  });
  countEdges();
}

int64_t EdgeCollector::collectCounted(TextFile& file, const std::function<int64_t(std::string_view)>& count,
                                      const std::function<void(Tokenizer&, EdgeSink&, int64_t)>& parse) {
  const size_t first = blocks_.size();
  const int64_t items = file.forEachCountedChunk(count, [&](size_t index, Tokenizer& rows, int64_t before) {
    addBlock(first + index, [&](EdgeSink& sink) { parse(rows, sink, before); });
  });
  countEdges();
  return items;
}

void EdgeCollector::countEdges() {
  idleSinks_.clear();
  size_t count = 0;
  for (const Block& block : blocks_) count += block.sources.values.size();
  edges_ = team_.sum(static_cast<int64_t>(count));
}

bool EdgeCollector::forEachEdge(const std::function<void(uint32_t, uint32_t)>& visit) const {
  for (const Block& block : blocks_) {
    if (block.sources.coded || block.targets.coded) return false;
    const auto& sources = block.sources.values;
    for (size_t i = 0; i < sources.size(); ++i) visit(sources[i], block.targets.values[i]);
  }
  return true;
}

void EdgeCollector::numberSeenPoints(const Input& input) {
  std::vector<IdColumn*> left;
  std::vector<IdColumn*> right;
  for (Block& block : blocks_) {
    left.insert(left.end(), {&block.sources, &block.points});
    (bipartite() ? right : left).push_back(&block.targets);
  }
  const Numbering leftPoints = numberPoints(left, names_[0], team_, input.label());
  setPoints(leftPoints, bipartite() ? numberPoints(right, names_[1], team_, input.label()) : Numbering{});
}

void EdgeCollector::declarePoints(int64_t firstId, int32_t points, int32_t rightPoints) {
  setPoints({points, consecutiveIds(firstId, points)}, {rightPoints, consecutiveIds(firstId, rightPoints)});
}

void EdgeCollector::setPoints(const Numbering& left, const Numbering& right) {
  graph_.points = checkedPointCount(static_cast<size_t>(left.points) + right.points);
  graph_.ids = left.ids;
  if (!bipartite()) return;
  graph_.leftPoints = left.points;
  graph_.ids = twoSidedIds({sides_.left, left.ids}, left.points, {sides_.right, right.ids});
  for (const Block& block : blocks_) {
    for (uint32_t& target : block.targets.values) target += left.points;
  }
}

int32_t EdgeCollector::firstUnlistedPoint() const {
  std::vector<bool> listed(graph_.points);
  for (const Block& block : blocks_) {
    for (const uint32_t point : block.points.values) listed[point] = true;
  }
  const auto found = std::find(listed.begin(), listed.end(), false);
  return found == listed.end() ? -1 : static_cast<int32_t>(found - listed.begin());
}

void EdgeCollector::dealPoints(bool bothEnds) {
  // Edges are counted for short runs of points, and taken to be spread evenly within a run.
  unsigned shift = 0;
  while ((graph_.points >> shift) >= 1024 * team_.size()) ++shift;
  std::vector<uint64_t> before((graph_.points >> shift) + 2);
  parallelFor(blocks_.size(), [&](size_t i) {
    std::vector<uint32_t> counts(before.size());
    for (const uint32_t source : blocks_[i].sources.values) ++counts[(source >> shift) + 1];
    if (bothEnds) {
      for (const uint32_t target : blocks_[i].targets.values) ++counts[(target >> shift) + 1];
    }
    const std::lock_guard lock(mutex_);
    std::transform(before.begin(), before.end(), counts.begin(), before.begin(), std::plus<>());
  });
  team_.combine(before.data(), before.size(), [](uint64_t a, uint64_t b) { return a + b; });
  std::partial_sum(before.begin(), before.end(), before.begin());
  team_.dealPoints(graph_.points, [&](int32_t p) {
    const uint64_t* run = &before[p >> shift];
    return p + run[0] + ((run[1] - run[0]) * (p & ((1 << shift) - 1)) >> shift);
  });
}

Topology EdgeCollector::build(bool mirrored) {
  if (!team_.alone()) dealPoints(mirrored || team_.expectsReverses);
  const auto weighted = [](const Block& block) { return block.weights.size() > 0; };
  if (!team_.any(std::any_of(blocks_.begin(), blocks_.end(), weighted))) graph_.weightType = ScalarType::None;
  const size_t weightSize = sizeOf(graph_.weightType);
  graph_.undirected = mirrored;
  graph_.out = groupAtOwners(team_, graph_.points, weightSize, blocks_.size(), [&](size_t i) {
    Block block = std::move(blocks_[i]);
    if (!weighted(block)) block.weights = unitWeights(block.sources.values.size(), graph_.weightType);
    EdgeBlock edges{std::move(block.sources.values), std::move(block.targets.values),
                    std::move(block.weights)};
    return mirrored ? withReverses(edges, weightSize) : std::move(edges);
  });
  sortNeighbours(graph_.out, weightSize);
  return std::move(graph_);
}

}  // namespace fal::rt
