#include "runtime/program/graph.h"

#include <fmt/format.h>

#include "runtime/base/error.h"
#include "runtime/base/stopwatch.h"
#include "runtime/graph/transform.h"
#include "runtime/io/read/read_properties.h"
#include "runtime/io/write/write_graph.h"
#include "runtime/program/containers.h"
#include "runtime/program/session.h"
#include "runtime/storage/graph_data.h"

namespace fal::rt {

Graph::Graph(Context& context, ScalarType weights) : context_(context), weights_(weights) { reset(); }

void Graph::become(std::shared_ptr<GraphData> data) {
  data_ = std::move(data);
  view_ = {};
  view_.shape = data_->shape();
  viewed_ = 0;
  borrowed_ = false;
}

void Graph::borrow(std::shared_ptr<GraphData> data) {
  become(std::move(data));
  borrowed_ = true;
}

void Graph::rebuild(Topology topology) {
  if (!edgeProperties_.empty()) {
    const HostArray<int64_t> originals =
        topology.points == points() ? originalEdges(this->topology(), topology) : HostArray<int64_t>(0);
    if (const HostArray<int64_t> indices = indicesOfArcs(); indices.data() != nullptr)
      for (int64_t& original : originals) original = original >= 0 ? indices[original] : original;
    for (PerElement* property : edgeProperties_) property->rearrange(originals);
  }
  become(std::make_shared<GraphData>(std::move(topology), *context_.session().transport,
                                     context_.session().stats));
}

void Graph::reset() {
  Topology empty;
  empty.weightType = weights_;
  empty.out = {HostArray<int64_t>(1), HostArray<int32_t>(0), Memory(0)};
  rebuild(std::move(empty));
}

void Graph::read(const std::string& path) { become(context_.session().load(path, weights_)); }

void Graph::readArgument(int parameter, bool ratings) {
  become(context_.session().loadArgument(parameter, weights_, ratings));
}

void Graph::write(const std::string& path) const {
  withFileForm([&](const Topology& whole) { writeGraph(path, whole); });
  // No rank may go on to read the file before it is there.
  context_.session().transport->shared(0);
}

void Graph::transform(GraphOrigin::Step step) {
  using Step = GraphOrigin::Step;
  if (step == Step::MakeUndirected ? header().undirected : header().simple) return;
  std::optional<GraphOrigin> origin = data_->origin;
  rebuild(step == Step::MakeUndirected ? madeUndirected(topology())
          : step == Step::MakeSimple   ? madeSimple(topology())
                                       : withMergedEdges(topology()));
  if (origin) origin->steps += static_cast<char>(step);
  data_->origin = std::move(origin);
}

void Graph::makeSubgraph(const Graph& whole, const bool* keep) {
  const HostArray<int64_t> indices = whole.indicesOfArcs();
  const HostArray<bool> keptArcs(indices.size());
  for (size_t arc = 0; arc < indices.size(); ++arc) keptArcs[arc] = keep[indices[arc]];
  rebuild(subgraphOf(whole.topology(), indices.data() != nullptr ? keptArcs.data() : keep));
}

HostArray<int64_t> Graph::indicesOfArcs() const {
  if (data_->changing() == nullptr) return {};
  HostArray<int64_t> indices = data_->changing()->lists(true).packedEdges();
  for (int64_t& edge : indices) edge = fal_edge_index(edge);
  return indices;
}

template <class Change>
void Graph::change(Change action) {
  if (data_->changing() == nullptr || data_.use_count() > 1) become(GraphData::changeable(*data_));
  action(*data_->changing());
  view_.shape = data_->shape();
  viewed_ = 0;
}

long Graph::addEdgeOfWord(int source, int target, uint64_t weight) {
  std::array<int64_t, 2> edges{};
  change([&](ChangingGraph& graph) { edges = graph.addEdge(source, target, weight); });
  for (const int64_t edge : edges)
    if (edge != FAL_NONE && edge != fal_edge_index(edge))
      for (PerElement* property : edgeProperties_) property->restart(fal_edge_index(edge));
  return edges[0];
}

void Graph::delEdge(long edge) {
  change([&](ChangingGraph& graph) { graph.deleteEdge(edge); });
}

int Graph::addPoint() {
  change([](ChangingGraph& graph) { graph.addPoint(); });
  return points() - 1;
}

void Graph::delPoint(int point) {
  change([&](ChangingGraph& graph) { graph.deletePoint(point); });
}

const bool* Graph::deletedPoints() const {
  if (data_->changing() != nullptr) return data_->changing()->deleted().data();
  return header().deleted ? header().deleted->data() : nullptr;
}

bool Graph::isDeleted(int point) const {
  const bool* deleted = deletedPoints();
  return deleted != nullptr && deleted[point];
}

void Graph::withFileForm(const std::function<void(const Topology&)>& write) const {
  const Topology& whole = topology();
  if (!context_.session().leads()) return;
  if (whole.deleted) return write(withoutHoles(whole));
  write(whole);
}

std::shared_ptr<GraphData> Graph::settled() const {
  if (data_->changing() == nullptr && !header().deleted) return data_;
  const Adjacency& out = topology().out;
  Topology graph = headerOf(header());
  graph.out = {out.offsets.copy(), out.ends.copy(), out.weights.copy()};
  graph.deleted = nullptr;
  return std::make_shared<GraphData>(std::move(graph), *context_.session().transport,
                                     context_.session().stats);
}

const Topology& Graph::header() const { return data_->header(); }

const Topology& Graph::topology() const { return data_->topology(); }

std::string Graph::idOf(int point) const {
  return point == FAL_NONE ? "none" : rt::idOf(header().ids.get(), point);
}

int Graph::pointById(const std::string& id) const {
  const int point = header().ids ? header().ids->find(id) : FAL_NONE;
  return point != FAL_NONE && !isDeleted(point) ? point : FAL_NONE;
}

void Graph::listPoints(Table& table) {
  table.ofPoints = true;
  table.rows = points();
  if (deletedPoints() == nullptr) return;
  listedPoints_.clear();
  for (int point = 0; point < points(); ++point)
    if (!isDeleted(point)) listedPoints_.push_back(point);
  table.points = listedPoints_.data();
  table.rows = static_cast<int64_t>(listedPoints_.size());
}

void Graph::listEdges(Table& table) {
  view(Sources | OutEnds);
  table.rows = edges();
  listedEdges_ = indicesOfArcs();
  table.edges = listedEdges_.data();
  const fal_edge_record* records = view_.edge_records;
  const size_t stride = records != nullptr ? sizeof *records : sizeof(int32_t);
  table.columns.push_back(
      {"src", ScalarType::Point, records != nullptr ? &records->source : view_.sources, stride});
  table.columns.push_back(
      {"dst", ScalarType::Point, records != nullptr ? &records->target : view_.out_ends, stride});
}

void Graph::readColumns(const std::string& path, const Table& table) const {
  const Stopwatch stopwatch(context_.session().stats.loadSeconds);
  Transport& transport = *context_.session().transport;
  context_.session().noteInput(path);
  if (transport.rank() == 0) readProperties(path, header(), table.columns);
  for (size_t i = 0; transport.size() > 1 && i < table.columns.size() && points() > 0; ++i) {
    // The bytes between a column's values are other fields of its rows, which are the same on every rank.
    const Column& column = table.columns[i];
    transport.broadcast(const_cast<void*>(column.data), (points() - 1) * column.stride + sizeOf(column.type));
  }
}

void Graph::requireSize(const Site& site, const Graph& other, bool inEdges) const {
  const long wanted = inEdges ? edgeIndices() : points();
  const long found = inEdges ? other.edgeIndices() : other.points();
  if (found != wanted)
    throw Error(fmt::format("{}: this property's graph has {} {}, but the first has {}", site.place, found,
                            inEdges ? "edges" : "points", wanted));
}

double Graph::leastWeight() const { return data_->weightRange().first; }
double Graph::greatestWeight() const { return data_->weightRange().second; }

void Graph::view(unsigned parts) {
  // Asking for lists makes them catch up with the changes, so the ledger comes without them.
  if (data_->changing() != nullptr)
    parts |=
        (parts & ~(ledgerParts | Sources)) != 0 ? EdgeRecords | OutBounds | OutEnds | OutEdges : EdgeRecords;
  const auto set = [&](GraphPart part, auto*& field) {
    if ((parts & part) != 0)
      field = static_cast<std::remove_reference_t<decltype(field)>>(data_->part(part).data());
  };
  set(OutBounds, view_.out_bounds);
  set(OutEnds, view_.out_ends);
  set(OutWeights, view_.out_weights);
  set(InBounds, view_.in_bounds);
  set(InEnds, view_.in_ends);
  set(InWeights, view_.in_weights);
  set(InEdges, view_.in_edges);
  set(Sources, view_.sources);
  set(OutEdges, view_.out_edges);
  set(EdgeRecords, view_.edge_records);
  set(EdgeList, view_.edge_list);
  set(Deleted, view_.deleted);
  viewed_ |= parts;
}

}  // namespace fal::rt
