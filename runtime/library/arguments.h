// All that a generated library includes: calls from C++, and their arguments on the way in and out.
#pragma once

#include <falc/library.h>

#include <optional>

#include "runtime/runtime.h"

namespace fal::rt {

/// As in a Program.
struct Function {
  const char* kernels;
  const Site* sites;
  size_t frameBytes;
};

void call(falc::Runtime& runtime, const Function& function, const std::function<void(Context&)>& body);

// `name` is that of the function and the parameter, for errors.

/// Throws Error unless `index` is that of one of `count` things, or NONE.
void checkIndices(const char* name, long index, long count, const char* things);
template <class T>
void checkIndices(const char* name, const std::vector<T>& indices, long count, const char* things) {
  for (const T index : indices)
    if (index < FAL_NONE || index >= count) checkIndices(name, index, count, things);
}

void take(Context& context, const char* name, const falc::Graph& given, Graph& graph);
template <class Weight>
falc::WeightedGraph<Weight> givenGraph(Context& context, const Graph& graph);

void checkPropertySize(const char* name, size_t size, const Graph& graph, bool perEdge);
/// Throws Error if the graph's edges are no longer those that the caller knows.
void checkEdgesKept(const Graph& graph);

/// An empty vector leaves the property as a declaration would.
template <class Given, class T, bool PerEdge>
void take(const char* name, const std::vector<Given>& given, Property<T, PerEdge>& property,
          const Graph& graph) {
  if (given.empty()) return;
  checkPropertySize(name, given.size(), graph, PerEdge);
  std::copy(given.begin(), given.end(), property.host());
}

template <class Given, class T, bool PerEdge>
void give(Property<T, PerEdge>& property, const Graph& graph, std::vector<Given>& given) {
  if (PerEdge) checkEdgesKept(graph);
  const T* values = property.host();
  given.assign(values, values + (PerEdge ? graph.edges() : graph.points()));
}

template <class Given, class T>
void take(const char* /*name*/, const std::vector<Given>& given, Collection<T>& collection) {
  collection.resize(static_cast<long>(given.size()));
  std::copy(given.begin(), given.end(), collection.begin());
}

template <class Given, class T>
void give(Collection<T>& collection, std::vector<Given>& given) {
  given.assign(collection.begin(), collection.end());
}

}  // namespace fal::rt
