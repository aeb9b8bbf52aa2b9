#include "runtime/library/arguments.h"

#include <fmt/format.h>

#include <cstring>

#include "runtime/library/dense_arguments.h"
#include "runtime/library/embedding.h"
#include "runtime/program/session.h"
#include "runtime/program/stack.h"

namespace fal::rt {

void call(falc::Runtime& runtime, const Function& function, const std::function<void(Context&)>& body) {
  Embedding& embedding = *Inside::embeddingOf(runtime);
  Session& session = embedding.session();
  const auto task = [&] {
    session.stackLimit = lowestSafeStackAddress(function.frameBytes);
    session.useKernels(function.kernels, function.sites);
    Context context(session);
    try {
      body(context);
    } catch (...) {
      session.abandonFiles();
      throw;
    }
    session.closeFiles();
  };
  try {
    withStackFor(function.frameBytes, [&] { return embedding.perform(task), 0; });
  } catch (const std::bad_alloc& error) {
    throw falc::Error(messageOf(error));
  }
}

void checkIndices(const char* name, long index, long count, const char* things) {
  if (index < FAL_NONE || index >= count)
    throw Error(fmt::format("{} has the index {}, but the graph has {} {}", name, index, count, things));
}

void take(Context& context, const char* name, const falc::Graph& given, Graph& graph) {
  if (Inside::embeddingOf(given).get() != context.session().embedding)
    throw Error(fmt::format("{} is a graph of another runtime", name));
  graph.borrow(Inside::dataOf(given));
}

template <class Weight>
falc::WeightedGraph<Weight> givenGraph(Context& context, const Graph& graph) {
  return Inside::graph<Weight>(*context.session().embedding, graph.settled());
}
template falc::WeightedGraph<int32_t> givenGraph(Context&, const Graph&);
template falc::WeightedGraph<uint32_t> givenGraph(Context&, const Graph&);
template falc::WeightedGraph<int64_t> givenGraph(Context&, const Graph&);
template falc::WeightedGraph<uint64_t> givenGraph(Context&, const Graph&);
template falc::WeightedGraph<float> givenGraph(Context&, const Graph&);
template falc::WeightedGraph<double> givenGraph(Context&, const Graph&);

void checkPropertySize(const char* name, size_t size, const Graph& graph, bool perEdge) {
  const long wanted = perEdge ? graph.edges() : graph.points();
  if (static_cast<long>(size) != wanted)
    throw Error(fmt::format("{} has {} values, but the graph has {} {}", name, size, wanted,
                            perEdge ? "edges" : "points"));
}

void checkEdgesKept(const Graph& graph) {
  if (!graph.isBorrowed())
    throw Error(
        "the function changed its graph, so an edge property cannot be given back; if it must be "
        "undirected or simple, build it so, with falc::GraphOptions");
}

void takeValues(const char* name, long rows, long columns, const void* values, size_t count, Dense& dense) {
  long wanted = 0;
  if (rows < 0 || columns < 0 || __builtin_mul_overflow(rows, columns, &wanted) ||
      static_cast<size_t>(wanted) != count)
    throw Error(fmt::format("{} has {} rows and {} columns, but {} values", name, rows, columns, count));
  dense.reshape(rows, columns);
  if (count > 0) std::memcpy(dense.values(), values, count * sizeOf(dense.type()));
}

}  // namespace fal::rt
