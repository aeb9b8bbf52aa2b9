#include "runtime/change/changing_graph.h"

#include <algorithm>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/parallel.h"
#include "runtime/graph/transform.h"
#include "runtime/graph/weights.h"
#include "runtime/program/host_prelude.h"
#include "runtime/storage/graph_parts.h"

namespace fal::rt {

ChangingGraph::ChangingGraph(const Topology& graph, ArrayWatcher& watcher)
    : watcher_(watcher),
      header_(headerOf(graph)),
      named_(graph.points),
      out_(asView(graph.out, graph.points), sizeOf(graph.weightType)),
      ledger_(graph, watcher) {
  if (header_.deleted) deleted_ = std::exchange(header_.deleted, nullptr)->copy();
}

ChangingGraph::ChangingGraph(ChangingGraph& other, ArrayWatcher& watcher)
    : watcher_(watcher),
      header_(headerOf(other.header())),
      named_(other.named_),
      out_(other.lists(true).view(), sizeOf(header_.weightType)),
      ledger_(other.ledger_, watcher) {
  if (other.in_) in_.emplace(other.in_->view(), sizeOf(header_.weightType));
  if (other.deleted_.data() != nullptr) deleted_ = other.deleted_.copy();
}

ChangingGraph::ChangingGraph(const Topology& packed, ByteReader& saved, ArrayWatcher& watcher)
    : watcher_(watcher),
      header_(headerOf(packed)),
      named_(packed.points),
      out_(asView(packed.out, packed.points, saved.list<HostArray<int64_t>>().data()),
           sizeOf(packed.weightType)),
      ledger_(saved, watcher) {
  if (header_.deleted) deleted_ = std::exchange(header_.deleted, nullptr)->copy();
}

void ChangingGraph::save(std::string& bytes) {
  appendList(lists(true).packedEdges(), bytes);
  ledger_.save(bytes);
}

const Topology& ChangingGraph::header() {
  if (named_ < header_.points)
    header_.ids = (header_.ids ? header_.ids : consecutiveIds(0, named_))->extended(named_, header_.points);
  named_ = header_.points;
  return header_;
}

fal_shape ChangingGraph::shape() const {
  fal_shape shape =
      wholeShape(header_, ledger_.count(), std::max(out_.maxDegree(), in_ ? in_->maxDegree() : 0));
  shape.changed = 1;
  shape.edge_holes = ledger_.holes();
  return shape;
}

int64_t ChangingGraph::addArc(int32_t source, int32_t target, uint64_t weight) {
  return pending_.added.emplace_back(Arc{source, target, ledger_.add(source, target), weight}).edge;
}

std::array<int64_t, 2> ChangingGraph::addEdge(int32_t source, int32_t target, uint64_t weight) {
  ++version_;
  header_.simple = false;
  if (weightRange && header_.weightType != ScalarType::None) {
    const double value = withType(
        header_.weightType, [&](auto zero) { return static_cast<double>(loadAs<decltype(zero)>(&weight)); });
    weightRange = {std::min(weightRange->first, value), std::max(weightRange->second, value)};
  }
  const int64_t edge = addArc(source, target, weight);
  return {edge, header_.undirected && source != target ? addArc(target, source, weight) : FAL_NONE};
}

void ChangingGraph::removeArc(int64_t edge) {
  const fal_edge_record& record = ledger_.records()[fal_edge_index(edge)];
  if (!fal_is_living(ledger_.records().data(), edge)) return;
  pending_.removed.push_back({record.source, record.target, edge, 0});
  ledger_.remove(edge);
}

void ChangingGraph::deleteEdge(int64_t edge) {
  ++version_;
  // Arcs that wait to be removed do no harm, since both ends of an edge still have them.
  if (!pending_.added.empty()) catchUp();
  if (header_.undirected) {
    const ListsView out = out_.view();
    fal_graph graph = {};
    graph.shape = shape();
    graph.out_bounds = out.bounds;
    graph.out_ends = out.ends;
    graph.out_edges = out.edges;
    graph.edge_records = ledger_.records().data();
    removeArc(fal_in_edge(&graph, fal_arc_of(&graph, edge)));
  }
  removeArc(edge);
}

int32_t ChangingGraph::addPoint() {
  if (header_.points == INT32_MAX)
    throw Error("a graph cannot have more than " + std::to_string(INT32_MAX) + " points");
  ++version_;
  const int32_t point = header_.points++;
  header_.grown = true;
  out_.addPoint(watcher_);
  if (in_) in_->addPoint(watcher_);
  if (deleted_.data() != nullptr && deleted_.size() <= static_cast<size_t>(point)) {
    watcher_.willMove();
    deleted_.grow(size_t{2} * header_.points);
  }
  return point;
}

void ChangingGraph::deletePoint(int32_t point) {
  if (!pending_.added.empty() || (!in_ && !header_.undirected)) lists(false);
  ++version_;
  if (deleted_.data() == nullptr) {
    watcher_.willMove();
    deleted_ = HostArray<bool>(header_.points);
  }
  deleted_[point] = true;
  watcher_.wrote(deleted_.memory(), point, 1);

  const ListsView out = out_.view();
  for (int64_t arc = out.begin(point); arc < out.end(point); ++arc) removeArc(out.edges[arc]);
  if (in_) {
    const ListsView in = in_->view();
    for (int64_t arc = in.begin(point); arc < in.end(point); ++arc) removeArc(in.edges[arc]);
    return;
  }
  for (int64_t arc = out.begin(point); arc < out.end(point); ++arc) {
    const int32_t neighbour = out.ends[arc];
    if (arc > out.begin(point) && out.ends[arc - 1] == neighbour) continue;
    const auto [first, last] =
        std::equal_range(out.ends + out.begin(neighbour), out.ends + out.end(neighbour), point);
    for (const int32_t* back = first; back != last; ++back) removeArc(out.edges[back - out.ends]);
  }
}

void ChangingGraph::catchUp() {
  if (pending_.size() == 0) return;
  ListChanges changes = std::exchange(pending_, {});
  if (in_) {
    ListChanges reversed = changes.reversed();
    in_->apply(reversed, ledger_.records().data(), watcher_);
  }
  out_.apply(changes, ledger_.records().data(), watcher_);
}

const GappedLists& ChangingGraph::lists(bool out) {
  catchUp();
  if (out || header_.undirected) return out_;
  if (in_) return *in_;
  const Topology graph = packed();
  const HostArray<int64_t> edges = inEdgeIndices(graph);
  HostArray<int64_t> outEdges = out_.packedEdges();
  parallelRanges(edges.size(), 1 << 16, [&](size_t first, size_t last) {
    for (size_t arc = first; arc < last; ++arc) edges[arc] = outEdges[edges[arc]];
  });
  outEdges = {};
  return in_.emplace(asView(transposed(graph), graph.points, edges.data()), sizeOf(graph.weightType));
}

Topology ChangingGraph::packed() {
  Topology graph = headerOf(header());
  graph.out = lists(true).packed();
  if (deleted_.data() != nullptr) graph.deleted = std::make_shared<HostArray<bool>>(deleted_.copy());
  return graph;
}

}  // namespace fal::rt
