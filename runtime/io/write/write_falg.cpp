#include <algorithm>

#include "runtime/base/bytes.h"
#include "runtime/base/parallel.h"
#include "runtime/io/falg.h"
#include "runtime/io/write/writers.h"

namespace fal::rt {

void writeFalg(Destination& to, const Topology& graph) {
  using namespace falg;
  std::string ids;
  (graph.ids ? graph.ids : consecutiveIds(0, graph.points))->save(ids);

  Header header;
  header.flags = (graph.undirected ? Undirected : 0U) | (graph.simple ? Simple : 0U);
  header.points = graph.points;
  header.leftPoints = graph.leftPoints;
  header.edges = graph.edges();
  header.idBytes = ids.size();
  header.weightType =
      std::find(weightTypes.begin(), weightTypes.end(), graph.weightType) - weightTypes.begin();
  if (header.weightType == weightTypes.size()) to.fail("the weights of a .falg file must be numbers");
  header.checksum = header.rightChecksum();

  const auto writePages = [&](std::string_view bytes) {
    to.write(bytes);
    to.write(std::string((pageBytes - bytes.size() % pageBytes) % pageBytes, '\0'));
  };
  writePages(bytesOf(&header));
  std::vector<uint32_t> checksums(header.firstBlockOf(Checksums));
  const std::array<const void*, Checksums> data{graph.out.offsets.data(), graph.out.ends.data(),
                                                graph.out.weights.data(), ids.data()};
  for (const Section section : {Offsets, Ends, Weights, PointIds}) {
    const std::string_view bytes(static_cast<const char*>(data[section]), header.bytesIn(section));
    parallelRanges(bytes.size(), blockBytes, [&](size_t begin, size_t end) {
      checksums[header.firstBlockOf(section) + begin / blockBytes] =
          checksumOf(bytes.substr(begin, end - begin));
    });
    writePages(bytes);
  }
  to.write(bytesOf(checksums.data(), checksums.size()));
}

}  // namespace fal::rt
