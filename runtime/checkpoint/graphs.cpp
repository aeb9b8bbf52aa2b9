// Whole graphs in checkpoints.
#include "runtime/base/bytes.h"
#include "runtime/storage/graph_data.h"

namespace fal::rt {
namespace {

/// Checkpoints hold these bytes.
struct SavedHeader {
  int32_t points;
  int32_t leftPoints;
  int32_t weightType;
  bool undirected;
  bool simple;
  bool grown;
  bool changed;
};

std::string_view bytesIn(const Memory& memory) {
  return {static_cast<const char*>(memory.data()), memory.size()};
}

}  // namespace

void GraphData::save(std::string& bytes) {
  const Topology& graph = topology();
  const SavedHeader header = {graph.points,       graph.leftPoints, static_cast<int32_t>(graph.weightType),
                              graph.undirected,   graph.simple,     graph.grown,
                              changed_ != nullptr};
  bytes.reserve(graph.out.offsets.memory().size() + graph.out.weights.size() +
                graph.edges() * (changed_ ? 32 : 5));
  bytes += bytesOf(&header);
  std::string ids;
  if (graph.ids) graph.ids->save(ids);
  appendList(ids, bytes);
  appendList(graph.out.offsets, bytes);
  appendList(graph.out.ends, bytes);
  appendList(bytesIn(graph.out.weights), bytes);
  appendList(graph.deleted ? bytesIn(graph.deleted->memory()) : "", bytes);
  if (changed_) changing()->save(bytes);
}

std::shared_ptr<GraphData> GraphData::restored(ByteReader& bytes, Transport& transport, Stats& stats) {
  const auto header = bytes.value<SavedHeader>();
  Topology graph;
  graph.points = header.points;
  graph.leftPoints = header.leftPoints;
  graph.weightType = static_cast<ScalarType>(header.weightType);
  graph.undirected = header.undirected;
  graph.simple = header.simple;
  graph.grown = header.grown;
  if (const auto ids = bytes.list<std::string>(); !ids.empty()) graph.ids = loadIds(ids, graph.points);
  graph.out.offsets = bytes.list<HostArray<int64_t>>();
  graph.out.ends = bytes.list<HostArray<int32_t>>();
  const auto weightBytes = bytes.value<uint64_t>();
  if (graph.weightType != ScalarType::None)
    bytes.copyTo((graph.out.weights = Memory(weightBytes)).data(), weightBytes);
  if (auto deleted = bytes.list<HostArray<bool>>(); deleted.size() > 0)
    graph.deleted = std::make_shared<HostArray<bool>>(std::move(deleted));
  if (!header.changed) return std::make_shared<GraphData>(std::move(graph), transport, stats);
  std::shared_ptr<GraphData> data(new GraphData(transport, stats));
  data->changed_ = std::make_unique<ChangedArrays>(stats, graph, bytes);
  return data;
}

}  // namespace fal::rt
