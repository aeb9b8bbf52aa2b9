#include "runtime/io/edge_collector.h"

#include <algorithm>
#include <mutex>

#include "runtime/base/error.h"
#include "runtime/graph/builder.h"
#include "runtime/graph/numerals.h"
#include "runtime/graph/weights.h"
#include "runtime/io/weight_conversion.h"

namespace fal::rt {

void IdBuffer::addName(std::string_view name) {
  if (name.empty()) throw Error("an id is missing");
  names_.push_back({name});
}

IdColumn IdBuffer::take(NameTable& table) {
  if (size() == 0) return {};
  IdColumn column{HostArray<uint32_t>(size()), !names_.empty()};
  uint32_t* next = std::copy(numbers_.begin(), numbers_.end(), column.values.begin());
  if (column.coded) {
    table.encodeNumbers(column.values.begin(), numbers_.size());
    table.encode(names_);
    for (const NameTable::Entry& entry : names_) *next++ = entry.code;
  }
  numbers_.clear();
  names_.clear();
  return column;
}

EdgeSink::EdgeSink(ScalarType weightType) : weightType_(weightType), weightSize_(sizeOf(weightType)) {
  if (weightSize_ > 0) convertWeight(1, weightType, &one_);
}

void* EdgeSink::lastWeight() {
  while (weights_.size() < sources_.size()) weights_.push_back(one_);
  return &weights_.back();
}

void EdgeSink::negateLastWeight() {
  if (weightSize_ > 0) negateWeight(weightType_, lastWeight());
}

EdgeCollector::EdgeCollector(ScalarType weightType, Sides sides) : sides_(std::move(sides)) {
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
  block.sources = sink.sources_.take(names_[0]);
  block.targets = sink.targets_.take(names_[bipartite() ? 1 : 0]);
  block.points = sink.points_.take(names_[0]);
  return block;
}

void EdgeCollector::collect(TextFile& file, Dialect dialect,
                            const std::function<void(Tokenizer&, EdgeSink&)>& parse, TextFile::Order order) {
  std::mutex mutex;
  // Sinks are used again, so that their buffers grow only once.
  std::vector<EdgeSink> idle;
  const size_t first = blocks_.size();
  file.forEachChunk(dialect, order, [&](size_t index, Tokenizer& rows) {
    std::unique_lock lock(mutex);
    if (idle.empty()) idle.emplace_back(graph_.weightType);
    EdgeSink sink = std::move(idle.back());
    idle.pop_back();
    lock.unlock();
    parse(rows, sink);
    Block block = takeBlock(sink);
    lock.lock();
    idle.push_back(std::move(sink));
    if (blocks_.size() <= first + index) blocks_.resize(first + index + 1);
    blocks_[first + index] = std::move(block);
  });
}

int64_t EdgeCollector::edges() const {
  size_t count = 0;
  for (const Block& block : blocks_) count += block.sources.values.size();
  return static_cast<int64_t>(count);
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
  try {
    setPoints(numberPoints(left, names_[0]), numberPoints(right, names_[1]));
  } catch (const Error& error) {
    input.fail(error.what());
  }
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

Topology EdgeCollector::build(bool mirrored) {
  const auto weighted = [](const Block& block) { return block.weights.size() > 0; };
  if (std::none_of(blocks_.begin(), blocks_.end(), weighted)) graph_.weightType = ScalarType::None;
  const size_t weightSize = sizeOf(graph_.weightType);
  graph_.undirected = mirrored;
  graph_.out = groupBySource(graph_.points, weightSize, blocks_.size(), [&](size_t i) {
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
