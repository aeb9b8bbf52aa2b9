// A program's Graph variable.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/driver/graph_parts.h"
#include "runtime/driver/region.h"
#include "runtime/graph/topology.h"
#include "runtime/program/host_prelude.h"

namespace fal::rt {

class Context;
class PerElement;
struct Table;

/// Names one version of a graph at a time. Versions never change, so copies share them.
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
  void makeUndirected();
  void makeSimple();
  void mergeEdges();
  void makeSubgraph(const Graph& whole, const bool* keep);

  /// The arrays for host code, of which at least `parts` are set.
  const fal_graph* host(unsigned parts = 0) {
    if ((parts & ~viewed_) != 0) view(parts);
    return &view_;
  }
  int points() const { return view_.shape.points; }
  long edges() const { return view_.shape.edges; }
  /// The edge properties, whose values move when the edges get new indices.
  std::vector<PerElement*>& edgeProperties() { return edgeProperties_; }
  /// The points, flags and ids.
  const Topology& header() const;
  /// With the lists, which ranks must first gather.
  const Topology& topology() const;
  std::string idOf(int point) const;
  int pointById(const std::string& id) const { return header().ids ? header().ids->find(id) : FAL_NONE; }
  /// Adds each edge's source and target to a table with a row for each edge.
  void addEndColumns(Table& table);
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
  void become(std::shared_ptr<GraphData> data);
  void rebuild(Topology topology);
  void view(unsigned parts);

  Context& context_;
  ScalarType weights_;
  std::shared_ptr<GraphData> data_;
  fal_graph view_{};
  unsigned viewed_ = 0;
  bool borrowed_ = false;
  std::vector<PerElement*> edgeProperties_;
};

}  // namespace fal::rt
