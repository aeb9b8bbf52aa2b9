// The runtime's own format, whose arrays are mapped and checked rather than parsed.
#include <algorithm>

#include "runtime/base/bytes.h"
#include "runtime/base/parallel.h"
#include "runtime/base/text.h"
#include "runtime/io/falg.h"
#include "runtime/io/read/formats.h"
#include "runtime/io/read/weight_conversion.h"

namespace fal::rt {
namespace {

using namespace falg;

[[noreturn]] void refuse(const Input& input, const std::string& cause) {
  input.fail("the file is corrupt: " + cause);
}

Header readHeader(Input& input) {
  if (!isFalg(input)) input.fail("this does not begin as a .falg file does");
  if (input.peek(sizeof(Header)).size() < sizeof(Header)) input.fail("the file is cut off in its header");
  const auto header = ByteReader(input.peek(0)).value<Header>();
  if (header.magic != magic) refuse(input, "it seems to have been copied as text");
  if (header.version != version) {
    input.fail("this is version " + std::to_string(header.version) +
               " of the .falg format, and only version " + std::to_string(version) +
               " is read; convert the original graph again");
  }
  const uint64_t size = input.size();
  constexpr uint64_t absurd = uint64_t{1} << 56;
  if (header.checksum != header.rightChecksum() || header.weightType >= weightTypes.size() ||
      header.flags > (Undirected | Simple) || header.points > INT32_MAX ||
      header.leftPoints > header.points || header.edges > absurd || header.idBytes > absurd) {
    refuse(input, "its header is damaged");
  }
  const uint64_t expected = header.startOf(Checksums) + header.bytesIn(Checksums);
  if (size != expected) {
    input.fail("the file is cut off or corrupt: it has " + std::to_string(size) +
               " bytes, and its header declares " + std::to_string(expected));
  }
  return header;
}

/// In steps, so that the part is never held twice.
Memory takeOut(const Memory& whole, size_t begin, size_t end) {
  constexpr size_t step = 8 << 20;
  Memory part(end - begin);
  for (size_t done = 0; done < part.size(); done += step) {
    const char* from = static_cast<const char*>(whole.data()) + begin + done;
    const size_t bytes = std::min(step, part.size() - done);
    std::memcpy(static_cast<char*>(part.data()) + done, from, bytes);
    discardPages(from, from + bytes);
  }
  return part;
}

/// Leaves the other edges' rows empty, and their pages untouched.
void keepEdges(Adjacency& out, size_t weightSize, int64_t begin, int64_t end) {
  for (int64_t& offset : out.offsets) offset = std::clamp(offset, begin, end) - begin;
  out.ends = HostArray<int32_t>(takeOut(out.ends.memory(), begin * sizeof(int32_t), end * sizeof(int32_t)));
  out.weights = takeOut(out.weights, begin * weightSize, end * weightSize);
}

class FalgReader {
 public:
  explicit FalgReader(Input& input) : input_(input), header_(readHeader(input)), checksums_(map(Checksums)) {}

  Topology read(ScalarType weightType, Team& team) const {
    Topology graph;
    graph.points = static_cast<int32_t>(header_.points);
    graph.leftPoints = static_cast<int32_t>(header_.leftPoints);
    graph.undirected = (header_.flags & Undirected) != 0;
    graph.simple = (header_.flags & Simple) != 0;
    graph.ids = readIds();
    Adjacency& out = graph.out;
    out.offsets = HostArray<int64_t>(map(Offsets));
    verify(Offsets, out.offsets.memory(), 0, header_.bytesIn(Offsets));
    if (!offsetsRiseTo(out.offsets, header_.edges)) refuse(input_, fallingOffsets);

    team.dealPoints(graph.points, [&](int32_t p) { return out.offsets[p] + p; });
    const int64_t begin = out.offsets[team.firstPoints()[team.rank()]];
    const int64_t end = out.offsets[team.firstPoints()[team.rank() + 1]];
    out.ends = HostArray<int32_t>(map(Ends));
    verify(Ends, out.ends.memory(), begin * sizeof(int32_t), end * sizeof(int32_t));
    if (weightType != ScalarType::None) graph.weightType = weightTypes[header_.weightType];
    if (const size_t size = sizeOf(graph.weightType); size > 0) {
      out.weights = map(Weights);
      verify(Weights, out.weights, begin * size, end * size);
    }
    if (!team.alone()) keepEdges(out, sizeOf(graph.weightType), begin, end);
    checkRows(graph);
    try {
      if (graph.weightType != ScalarType::None) convertWeights(graph, weightType);
    } catch (const Error& error) {
      input_.fail(error.what());
    }
    return graph;
  }

 private:
  Memory map(Section section) const { return input_.map(header_.startOf(section), header_.bytesIn(section)); }

  /// Compares the checksums of the blocks that hold the bytes from `begin` up to `end`.
  void verify(Section section, const Memory& memory, uint64_t begin, uint64_t end) const {
    const std::string_view bytes(static_cast<const char*>(memory.data()), memory.size());
    const uint64_t first = begin / blockBytes;
    parallelFor((end + blockBytes - 1) / blockBytes - first, [&](size_t i) {
      const uint64_t at = (first + i) * blockBytes;
      if (checksumOf(bytes.substr(at, blockBytes)) == checksums_[header_.firstBlockOf(section) + first + i])
        return;
      refuse(input_, "the checksum of the block at byte " + std::to_string(header_.startOf(section) + at) +
                         " does not match");
    });
  }

  std::shared_ptr<const Ids> readIds() const {
    const Memory memory = map(PointIds);
    verify(PointIds, memory, 0, memory.size());
    try {
      return loadIds({static_cast<const char*>(memory.data()), memory.size()},
                     static_cast<int32_t>(header_.points));
    } catch (const Error& error) {
      refuse(input_, error.what());
    }
  }

  /// Another program may have written the file, so checksums alone do not make it safe to follow its edges.
  void checkRows(const Topology& graph) const {
    const int32_t* ends = graph.out.ends.data();
    parallelPoints(graph.out, [&](int32_t first, int32_t last) {
      const int64_t* offsets = graph.out.offsets.data();
      const int64_t begin = offsets[first];
      const int64_t end = offsets[last];
      uint32_t largest = 0;
      int64_t falls = 0;
      for (int64_t e = begin; e < end; ++e) largest = std::max(largest, static_cast<uint32_t>(ends[e]));
      for (int64_t e = begin + 1; e < end; ++e) falls += ends[e] < ends[e - 1] ? 1 : 0;
      for (int32_t p = first; p < last; ++p) {
        const int64_t e = offsets[p];
        if (e > begin && e < offsets[p + 1]) falls -= ends[e] < ends[e - 1] ? 1 : 0;
      }
      if (begin < end && largest >= header_.points) refuse(input_, strayEdge(largest, header_.points));
      if (falls > 0) refuse(input_, "a point's neighbours are not in order");
    });
  }

  const Input& input_;
  Header header_;
  HostArray<uint32_t> checksums_;
};

}  // namespace

bool isFalg(Input& input) { return startsWith(input.peek(magic.size()), bytesOf(magic.data(), 5)); }

ScalarType falgWeightType(Input& input) { return weightTypes[readHeader(input).weightType]; }

Topology readFalg(Input& input, const ReadOptions& options, Team& team) {
  return FalgReader(input).read(options.weightType, team);
}

}  // namespace fal::rt
