// What the caller of a generated library works with. docs/cmake.md is the guide.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace fal::rt {
class Embedding;
class GraphData;
struct Inside;
}  // namespace fal::rt

namespace falc {

/// The index of a point, from 0, or `none`.
using Point = std::int32_t;
/// The place of an edge in `Graph::targets`, or `none`.
using Edge = std::int64_t;
inline constexpr Point none = -1;

/// Every failure, with the place and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Items that somebody else owns.
template <class T>
class Span {
 public:
  Span(const T* items, std::size_t count) : data_(items), size_(count) {}
  Span(const std::vector<T>& items)
      : Span(items.data(), items.size()) {}  // NOLINT(google-explicit-constructor)

  const T* data() const { return data_; }
  std::size_t size() const { return size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  const T& operator[](std::size_t i) const { return data_[i]; }

 private:
  const T* data_;
  std::size_t size_;
};

/// Row by row.
template <class T>
struct Matrix {
  Matrix() = default;
  Matrix(std::int64_t rowCount, std::int64_t columnCount)
      : rows(rowCount), columns(columnCount), values(rowCount * columnCount) {}

  T& operator()(std::int64_t row, std::int64_t column) { return values[row * columns + column]; }
  const T& operator()(std::int64_t row, std::int64_t column) const { return values[row * columns + column]; }

  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<T> values;
};

/// Each but `print` means what the program option of its name does.
struct Options {
  std::string device;
  /// 0 for as many as OpenMP would use, or for a rank's share of its host if that is less.
  int threads = 0;
  std::string partition = "auto";
  /// In bytes; 0 for the device's own.
  std::size_t deviceMemory = 0;
  std::string schedule;
  std::string kernelBinary;
  /// Gets what Fal code prints with `printf`, which is otherwise dropped.
  std::function<void(std::string_view)> print;
};

/// The devices, and the kernels that have been built for them. It serves any number of libraries. Copies are
/// the same runtime; it and its graphs are for one thread at a time.
class Runtime {
 public:
  explicit Runtime(const Options& options = {});

 private:
  friend struct fal::rt::Inside;
  explicit Runtime(std::shared_ptr<fal::rt::Embedding> embedding) : embedding_(std::move(embedding)) {}

  std::shared_ptr<fal::rt::Embedding> embedding_;
};

/// Each means what the program option of its name does. The last three are for files.
struct GraphOptions {
  bool undirected = false;
  bool simple = false;
  std::string format;
  std::string columns;
  /// Reads the file as a `Ratings` parameter of `main` would.
  bool ratings = false;
};

/// A graph that never changes, and stays on the devices from one call to the next. Copies are the same graph.
/// The arrays that it is made from are copied.
class Graph {
 public:
  static Graph read(Runtime& runtime, const std::string& path, const GraphOptions& options = {}) {
    return {runtime, path, {}, options};
  }
  static Graph fromEdges(Runtime& runtime, Point points, Span<Point> sources, Span<Point> targets,
                         const GraphOptions& options = {}) {
    return {runtime, points, sources, targets, {}, options};
  }
  /// The edges of point p lead to `targets[offsets[p]]` up to `targets[offsets[p + 1]]`.
  static Graph fromCsr(Runtime& runtime, Span<std::int64_t> offsets, Span<Point> targets,
                       const GraphOptions& options = {}) {
    return {runtime, offsets, targets, {}, options};
  }
  static Graph fromCsr(Runtime& runtime, Span<std::int32_t> offsets, Span<Point> targets,
                       const GraphOptions& options = {}) {
    return fromCsr(runtime, widened(offsets), targets, options);
  }

  // A move would leave a graph that is none, and the old graph must go before its runtime.
  Graph(const Graph&) = default;
  Graph& operator=(Graph other) noexcept {
    embedding_.swap(other.embedding_);
    data_.swap(other.data_);
    return *this;
  }
  ~Graph() = default;

  Point points() const;
  /// An undirected edge counts in both directions.
  Edge edges() const;
  /// The point that a file gave this id. In a graph from arrays, a point's id is its index.
  Point point(std::string_view id) const;
  std::string id(Point point) const;
  /// The edges in the order of an edge property: by source, then by target. On ranks, all must ask.
  Span<std::int64_t> offsets() const;
  Span<Point> targets() const;

 protected:
  /// Without `bytes`, there are none.
  struct Weights {
    std::size_t bytes;
    bool isFloating;
    bool isSigned;
    const void* data;
    std::size_t count;
  };

  Graph(Runtime& runtime, const std::string& path, const Weights& weights, const GraphOptions& options);
  Graph(Runtime& runtime, Point points, Span<Point> sources, Span<Point> targets, const Weights& weights,
        const GraphOptions& options);
  Graph(Runtime& runtime, Span<std::int64_t> offsets, Span<Point> targets, const Weights& weights,
        const GraphOptions& options);

  static std::vector<std::int64_t> widened(Span<std::int32_t> offsets) {
    return {offsets.begin(), offsets.end()};
  }
  const void* weightData() const;

 private:
  friend struct fal::rt::Inside;
  Graph() = default;

  // In this order, since the graph has memory on the runtime's devices.
  std::shared_ptr<fal::rt::Embedding> embedding_;
  std::shared_ptr<fal::rt::GraphData> data_;
};

/// What a function takes if it reads weights. Any other function takes it too.
template <class Weight>
class WeightedGraph : public Graph {
  static_assert(std::is_arithmetic_v<Weight> && (sizeof(Weight) == 4 || sizeof(Weight) == 8),
                "a weight is a number of 32 or 64 bits");

 public:
  /// Edges that the file gives no weight weigh 1.
  static WeightedGraph read(Runtime& runtime, const std::string& path, const GraphOptions& options = {}) {
    return {runtime, path, described({nullptr, 0}), options};
  }
  static WeightedGraph fromEdges(Runtime& runtime, Point points, Span<Point> sources, Span<Point> targets,
                                 Span<Weight> weights, const GraphOptions& options = {}) {
    return {runtime, points, sources, targets, described(weights), options};
  }
  static WeightedGraph fromCsr(Runtime& runtime, Span<std::int64_t> offsets, Span<Point> targets,
                               Span<Weight> weights, const GraphOptions& options = {}) {
    return {runtime, offsets, targets, described(weights), options};
  }
  static WeightedGraph fromCsr(Runtime& runtime, Span<std::int32_t> offsets, Span<Point> targets,
                               Span<Weight> weights, const GraphOptions& options = {}) {
    return fromCsr(runtime, widened(offsets), targets, weights, options);
  }

  /// One for each of `targets`.
  Span<Weight> weights() const {
    return {static_cast<const Weight*>(weightData()), static_cast<std::size_t>(edges())};
  }

 private:
  friend struct fal::rt::Inside;
  using Graph::Graph;
  explicit WeightedGraph(const Graph& graph) : Graph(graph) {}

  static Weights described(Span<Weight> weights) {
    return {sizeof(Weight), std::is_floating_point_v<Weight>, std::is_signed_v<Weight>, weights.data(),
            weights.size()};
  }
};

}  // namespace falc
