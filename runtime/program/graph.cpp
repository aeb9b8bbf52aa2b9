#include "runtime/program/graph.h"

#include <fmt/format.h>

#include "runtime/base/error.h"
#include "runtime/base/stopwatch.h"
#include "runtime/driver/graph_data.h"
#include "runtime/graph/transform.h"
#include "runtime/io/read_properties.h"
#include "runtime/io/write_graph.h"
#include "runtime/program/containers.h"
#include "runtime/program/session.h"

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
  const Topology& whole = topology();
  if (context_.session().leads()) writeGraph(path, whole);
  // No rank may go on to read the file before it is there.
  context_.session().transport->shared(0);
}

void Graph::makeUndirected() {
  if (!header().undirected) rebuild(madeUndirected(topology()));
}

void Graph::makeSimple() {
  if (!header().simple) rebuild(madeSimple(topology()));
}

void Graph::mergeEdges() {
  if (!header().simple) rebuild(withMergedEdges(topology()));
}

void Graph::makeSubgraph(const Graph& whole, const bool* keep) {
  rebuild(subgraphOf(whole.topology(), keep));
}

const Topology& Graph::header() const { return data_->header(); }

const Topology& Graph::topology() const { return data_->topology(); }

std::string Graph::idOf(int point) const {
  if (point == FAL_NONE) return "none";
  std::string id;
  header().ids->append(point, id);
  return id;
}

void Graph::addEndColumns(Table& table) {
  view(Sources | OutEnds);
  table.columns.push_back({"src", ScalarType::Point, view_.sources, sizeof(int32_t)});
  table.columns.push_back({"dst", ScalarType::Point, view_.out_ends, sizeof(int32_t)});
}

void Graph::readColumns(const std::string& path, const Table& table) const {
  const Stopwatch stopwatch(context_.session().stats.loadSeconds);
  Transport& transport = *context_.session().transport;
  if (transport.rank() == 0) readProperties(path, header(), table.columns);
  for (size_t i = 0; transport.size() > 1 && i < table.columns.size() && points() > 0; ++i) {
    // The bytes between a column's values are other fields of its rows, which are the same on every rank.
    const Column& column = table.columns[i];
    transport.broadcast(const_cast<void*>(column.data), (points() - 1) * column.stride + sizeOf(column.type));
  }
}

void Graph::requireSize(const Site& site, const Graph& other, bool inEdges) const {
  const long wanted = inEdges ? edges() : points();
  const long found = inEdges ? other.edges() : other.points();
  if (found != wanted)
    throw Error(fmt::format("{}: this property's graph has {} {}, but the first has {}", site.place, found,
                            inEdges ? "edges" : "points", wanted));
}

double Graph::leastWeight() const { return data_->weightRange().first; }
double Graph::greatestWeight() const { return data_->weightRange().second; }

void Graph::view(unsigned parts) {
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
  viewed_ |= parts;
}

}  // namespace fal::rt
