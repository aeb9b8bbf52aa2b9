// GAP's .sg and .wsg and Galois's .gr: adjacency arrays that are read in pieces, straight into place.
#include <algorithm>
#include <atomic>

#include "runtime/base/error.h"
#include "runtime/base/parallel.h"
#include "runtime/graph/builder.h"
#include "runtime/graph/transform.h"
#include "runtime/graph/weights.h"
#include "runtime/io/read/formats.h"
#include "runtime/io/read/weight_conversion.h"

namespace fal::rt {
namespace {

constexpr uint64_t mostEdges = uint64_t{1} << 48;
constexpr size_t gapHeaderBytes = 17;
constexpr size_t galoisHeaderBytes = 32;

/// Where the arrays are in a file.
struct Layout {
  uint64_t points = 0;
  uint64_t edges = 0;
  /// The place of the end offset of point 0.
  uint64_t offsetsAt = 0;
  uint64_t targetsAt = 0;
  size_t targetSize = 4;
  /// Each target is followed by a 32-bit weight.
  bool interleaved = false;
  /// An array of weights of their own, if the size is not 0.
  uint64_t weightsAt = 0;
  size_t weightSize = 0;
  bool floatingWeights = false;

  size_t targetStride() const { return interleaved ? 8 : targetSize; }
  ScalarType weightType() const {
    if (floatingWeights) return weightSize == 8 ? ScalarType::Double : ScalarType::Float;
    return weightSize == 8 ? ScalarType::Long : ScalarType::Int;
  }
};

class ArrayReader {
 public:
  ArrayReader(const Input& input, const Layout& layout, ScalarType weightType)
      : input_(input), layout_(layout) {
    if (const auto refusal = refusalOfSize(layout.points)) input.fail(*refusal);
    graph_.points = static_cast<int32_t>(layout.points);
    graph_.ids = consecutiveIds(0, graph_.points);
    if (layout.interleaved || layout.weightSize > 0) graph_.weightType = weightType;
  }

  Topology read() {
    readOffsets();
    const size_t weightSize = sizeOf(graph_.weightType);
    graph_.out.ends = HostArray<int32_t>(layout_.edges);
    if (weightSize > 0) graph_.out.weights = Memory(layout_.edges * weightSize);
    // A thread has a huge page to itself, and fills it in pieces that are checked while they are in the
    // cache.
    parallelRanges(layout_.edges, size_t{1} << 19, [&](size_t begin, size_t end) {
      constexpr size_t piece = size_t{1} << 14;
      std::vector<char> scratch(piece * 8);
      for (size_t at = begin; at < end; at += piece) readEdges(at, std::min(piece, end - at), scratch.data());
    });
    if (!strictlyAscending_) sortNeighbours(graph_.out, weightSize);
    graph_.simple = strictlyAscending_ && !hasLoop_;
    return std::move(graph_);
  }

 private:
  void readOffsets() {
    auto& offsets = graph_.out.offsets;
    offsets = HostArray<int64_t>(layout_.points + 1);
    parallelRanges(layout_.points, size_t{1} << 18, [&](size_t begin, size_t end) {
      input_.readAt(layout_.offsetsAt + begin * 8, &offsets[begin + 1], (end - begin) * 8);
    });
    if (!offsetsRiseTo(offsets, layout_.edges))
      input_.fail(std::string("the file is corrupt: ") + fallingOffsets);
  }

  void readEdges(size_t begin, size_t count, char* scratch) {
    int32_t* ends = &graph_.out.ends[begin];
    const size_t stride = layout_.targetStride();
    input_.readAt(layout_.targetsAt + begin * stride, stride == 4 ? static_cast<void*>(ends) : scratch,
                  count * stride);
    if (layout_.interleaved) {
      for (size_t i = 0; i < count; ++i) ends[i] = loadAs<int32_t>(scratch + i * 8);
    } else if (stride == 8) {
      for (size_t i = 0; i < count; ++i) {
        ends[i] = static_cast<int32_t>(std::min<uint64_t>(loadAs<uint64_t>(scratch + i * 8), INT32_MAX));
      }
    }
    checkTargets(static_cast<int64_t>(begin), static_cast<int64_t>(begin + count));
    if (graph_.weightType != ScalarType::None) readWeights(begin, count, scratch);
  }

  void checkTargets(int64_t begin, int64_t end) {
    const int32_t* ends = graph_.out.ends.data();
    uint32_t largest = 0;
    uint32_t falls = 0;
    for (int64_t e = begin; e < end; ++e) largest = std::max(largest, static_cast<uint32_t>(ends[e]));
    for (int64_t e = begin + 1; e < end; ++e) falls += ends[e] <= ends[e - 1] ? 1 : 0;
    if (largest >= layout_.points) input_.fail("the file is corrupt: " + strayEdge(largest, layout_.points));
    // Targets may fall only where one point's edges end and the next one's begin.
    const auto& offsets = graph_.out.offsets;
    int32_t point = sourceOf(graph_.out, begin);
    if (offsets[point] < begin && ends[begin] <= targetInFile(begin - 1)) ++falls;
    uint32_t loops = 0;
    for (int64_t e = begin; e < end; ++point) {
      const int64_t stop = std::min(offsets[point + 1], end);
      if (e > begin && e < stop) falls -= ends[e] <= ends[e - 1] ? 1 : 0;
      for (; e < stop; ++e) loops += ends[e] == point ? 1 : 0;
    }
    if (falls > 0) strictlyAscending_ = false;
    if (loops > 0) hasLoop_ = true;
  }

  /// For an edge that another thread may not have stored yet.
  int32_t targetInFile(int64_t edge) const {
    int32_t target = 0;
    input_.readAt(layout_.targetsAt + edge * layout_.targetStride(), &target, 4);
    return target;
  }

  /// `scratch` holds the edges, if their weights lie between their targets.
  void readWeights(size_t begin, size_t count, char* scratch) const {
    const ScalarType type = graph_.weightType;
    char* weights = WeightView(graph_.out.weights, sizeOf(type))[begin];
    const bool asTheyAre = type == layout_.weightType() && !isReal(type);
    char* stored = asTheyAre ? weights : scratch;
    if (layout_.interleaved) {
      for (size_t i = 0; i < count; ++i) std::memcpy(stored + i * 4, scratch + i * 8 + 4, 4);
    } else {
      input_.readAt(layout_.weightsAt + begin * layout_.weightSize, stored, count * layout_.weightSize);
    }
    try {
      if (!asTheyAre) convertWeights(stored, layout_.weightType(), count, weights, type);
    } catch (const Error& error) {
      input_.fail(error.what());
    }
  }

  const Input& input_;
  Layout layout_;
  Topology graph_;
  std::atomic<bool> strictlyAscending_{true};
  std::atomic<bool> hasLoop_{false};
};

[[noreturn]] void refuseLength(Input& input, const Layout& layout) {
  input.fail("the file is cut off or corrupt: " + std::to_string(input.size()) + " bytes do not match the " +
             std::to_string(layout.points) + " points and " + std::to_string(layout.edges) +
             " edges that its header declares");
}

/// Whether each edge has a reverse of the same weight, but for a chance of about 2^-64: the hashes of the
/// edges that lead up must cancel those of the edges that lead down.
bool isSymmetric(const Topology& graph) {
  const WeightView weights(graph.out.weights, sizeOf(graph.weightType));
  std::atomic<uint64_t> balance{0};
  parallelPoints(graph.out, [&](int32_t first, int32_t last) {
    uint64_t sum = 0;
    for (int32_t p = first; p < last; ++p) {
      for (int64_t e = graph.out.offsets[p], end = graph.out.offsets[p + 1]; e < end; ++e) {
        const int32_t q = graph.out.ends[e];
        uint64_t weight = 0;
        WeightView(&weight, weights.size).set(0, weights[e]);
        uint64_t hash =
            (static_cast<uint64_t>(p ^ q) << 32 | (static_cast<uint32_t>(p) + q)) * 0x9e3779b97f4a7c15;
        hash = (hash ^ hash >> 29 ^ weight) * (2 * (static_cast<uint64_t>(p) * q) + 0xbf58476d1ce4e5b9);
        sum += (hash ^ hash >> 32) * static_cast<uint64_t>(static_cast<int>(p < q) - static_cast<int>(q < p));
      }
    }
    balance += sum;
  });
  return balance == 0;
}

}  // namespace

bool isGap(Input& input) {
  const std::string_view start = input.peek(gapHeaderBytes + 8);
  return start.size() >= gapHeaderBytes + 8 && static_cast<uint8_t>(start[0]) <= 1 &&
         loadAs<uint64_t>(&start[1]) < mostEdges && loadAs<uint64_t>(&start[9]) <= INT32_MAX &&
         loadAs<uint64_t>(&start[gapHeaderBytes]) == 0 &&
         (!isGalois(input) ||
          // An empty Galois graph begins as a GAP one could, but has an even length.
          input.size() % 4 == 1);
}

Topology readGap(Input& input, const ReadOptions& options) {
  if (!isGap(input))
    input.fail("this does not begin with the header of a GAP .sg or .wsg file, or its sizes are absurd");
  const char* header = input.peek(gapHeaderBytes).data();
  const bool directed = header[0] == 1;
  Layout layout;
  layout.edges = loadAs<uint64_t>(header + 1);
  layout.points = loadAs<uint64_t>(header + 9);
  layout.offsetsAt = gapHeaderBytes + 8;
  layout.targetsAt = layout.offsetsAt + 8 * layout.points;
  const auto lengthWith = [&](uint64_t edgeBytes) {
    return gapHeaderBytes + (directed ? 2 : 1) * (8 * (layout.points + 1) + edgeBytes * layout.edges);
  };
  layout.interleaved = input.size() != lengthWith(4);
  if (layout.interleaved && input.size() != lengthWith(8)) refuseLength(input, layout);
  Topology graph = ArrayReader(input, layout, options.weightType).read();
  if (directed) return graph;
  if (!isSymmetric(graph)) input.fail("the file is corrupt: it says undirected, but an edge has no reverse");
  graph.undirected = true;
  // Parallel edges must come in one order at both ends, which the format does not promise.
  if (graph.simple || graph.weightType == ScalarType::None) return graph;
  return madeUndirected(std::move(graph));
}

bool isGalois(Input& input) {
  const std::string_view start = input.peek(galoisHeaderBytes);
  if (start.size() < galoisHeaderBytes) return false;
  const auto version = loadAs<uint64_t>(start.data());
  return (version == 1 || version == 2) && loadAs<uint64_t>(&start[8]) <= 1024;
}

Topology readGalois(Input& input, const ReadOptions& options) {
  if (!isGalois(input))
    input.fail("this does not begin with the header of a Galois .gr file, version 1 or 2");
  const char* header = input.peek(galoisHeaderBytes).data();
  Layout layout;
  layout.targetSize = header[0] == 1 ? 4 : 8;
  layout.weightSize = loadAs<uint64_t>(header + 8);
  layout.points = loadAs<uint64_t>(header + 16);
  layout.edges = loadAs<uint64_t>(header + 24);
  layout.floatingWeights = options.format == "galois-float";
  if (layout.points > mostEdges || layout.edges > mostEdges) refuseLength(input, layout);
  layout.offsetsAt = galoisHeaderBytes;
  layout.targetsAt = layout.offsetsAt + 8 * layout.points;
  // Writers disagree on the padding after an odd number of targets, so the length decides.
  const uint64_t weightBytes = layout.weightSize * layout.edges;
  const uint64_t unpadded = layout.targetsAt + layout.targetSize * layout.edges + weightBytes;
  if (input.size() != unpadded && input.size() != unpadded + layout.edges % 2 * layout.targetSize) {
    refuseLength(input, layout);
  }
  layout.weightsAt = input.size() - weightBytes;
  if (options.weightType != ScalarType::None && layout.weightSize != 0 && layout.weightSize != 4 &&
      layout.weightSize != 8) {
    input.fail("each edge has " + std::to_string(layout.weightSize) +
               " bytes of data, but a weight has 4 or 8");
  }
  return ArrayReader(input, layout, options.weightType).read();
}

}  // namespace fal::rt
