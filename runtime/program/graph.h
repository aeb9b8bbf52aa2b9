// A program's Graph variable.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/driver/region.h"
#include "runtime/graph/topology.h"
#include "runtime/program/host_prelude.h"
#include "runtime/storage/graph_origin.h"
#include "runtime/storage/graph_parts.h"

namespace fal::rt {

class Context;
class PerElement;
struct Table;

/// Copies share their data until one of them changes.
class Graph {
 public:
  /// An empty graph. With weights of type None, `read` leaves them unparsed.
  Graph(Context& context, ScalarType weights);
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() = default;

  void reset();
  void read(const std::string& path);
  /// Becomes the graph that the command line gives for a parameter of `main`.
  void readArgument(int parameter, bool ratings = false);
  void write(const std::string& path) const;
  void copy(const Graph& other) { become(other.data_); }
  /// Becomes a graph of a library's caller. It is borrowed until it is changed.
  void borrow(std::shared_ptr<GraphData> data);
  bool isBorrowed() const { return borrowed_; }
  const std::shared_ptr<GraphData>& data() const { return data_; }
  /// Leaves the properties as they are.
  void become(std::shared_ptr<GraphData> data);
  ScalarType weightType() const { return weights_; }
  void makeUndirected() { transform(GraphOrigin::Step::MakeUndirected); }
  void makeSimple() { transform(GraphOrigin::Step::MakeSimple); }
  void mergeEdges() { transform(GraphOrigin::Step::MergeEdges); }
  void transform(GraphOrigin::Step step);
  void makeSubgraph(const Graph& whole, const bool* keep);

  // The points and edges that these name must be living.
  template <class Weight>
  long addEdge(int source, int target, Weight weight) {
    uint64_t word = 0;
    std::memcpy(&word, &weight, sizeof weight);
    return addEdgeOfWord(source, target, word);
  }
  void delEdge(long edge);
  int addPoint();
  void delPoint(int point);

  /// The arrays for host code, of which at least `parts` are set.
  const fal_graph* host(unsigned parts = 0) {
    if ((parts & ~viewed_) != 0) view(parts);
    return &view_;
  }
  int points() const { return view_.shape.points; }
  long edges() const { return view_.shape.edges; }
  /// The holes of deleted edges too.
  long edgeIndices() const { return edges() + view_.shape.edge_holes; }
  bool isDeleted(int point) const;
  /// The edge properties, whose values move when the edges get new indices.
  std::vector<PerElement*>& edgeProperties() { return edgeProperties_; }
  /// The points, flags and ids.
  const Topology& header() const;
  /// With the lists, which ranks must first gather.
  const Topology& topology() const;
  /// Has rank 0 write the graph as a file holds it, without holes.
  void withFileForm(const std::function<void(const Topology&)>& write) const;
  /// Data that will never change, in which deleted points are points without edges.
  std::shared_ptr<GraphData> settled() const;
  std::string idOf(int point) const;
  int pointById(const std::string& id) const;
  /// Gives a table a row for each point.
  void listPoints(Table& table);
  /// Gives it a row for each edge, and the columns of their sources and targets.
  void listEdges(Table& table);
  /// Fills the columns, which have a row for each point, from a table in a file.
  void readColumns(const std::string& path, const Table& table) const;
  /// Fails at `site` unless `other` has as many points, or edges.
  void requireSize(const Site& site, const Graph& other, bool inEdges) const;
  double leastWeight() const;
  double greatestWeight() const;

  Binding bind(unsigned parts) const { return {Binding::Kind::Graph, data_.get(), nullptr, parts, 0}; }
  Binding scratch(Binding::Kind kind, size_t itemBytes = 0) const {
    return {kind, data_.get(), nullptr, 0, itemBytes};
  }

 private:
  void rebuild(Topology topology);
  void view(unsigned parts);
  /// Makes the data this variable's own, and changes it.
  template <class Change>
  void change(Change action);
  long addEdgeOfWord(int source, int target, uint64_t weight);
  /// A flag for each point, or null if none has been deleted.
  const bool* deletedPoints() const;
  /// The index of the edge at each arc of `topology()`; without memory if they are the same.
  HostArray<int64_t> indicesOfArcs() const;

  Context& context_;
  ScalarType weights_;
  std::shared_ptr<GraphData> data_;
  fal_graph view_{};
  unsigned viewed_ = 0;
  bool borrowed_ = false;
  std::vector<PerElement*> edgeProperties_;
  /// The rows of the last table, if there are holes.
  std::vector<int32_t> listedPoints_;
  HostArray<int64_t> listedEdges_;
};

}  // namespace fal::rt
