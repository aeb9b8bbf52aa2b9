#include "runtime/io/falg.h"

#include <cstring>

#include "runtime/io/write/write_graph.h"
#include "test/unit/host_io.h"

namespace fal::rt::test {
namespace {

using Catch::Contains;

std::string saved(const Topology& graph) {
  const Folder folder;
  writeGraph(folder / "g.falg", graph);
  return folder.read("g.falg");
}

/// Changes four bytes of a small file's section and mends the checksum, as another program might.
std::string forged(std::string bytes, falg::Section section, size_t at, int32_t value) {
  falg::Header header;
  std::memcpy(&header, bytes.data(), sizeof header);
  std::memcpy(&bytes[header.startOf(section) + at], &value, 4);
  const uint32_t sum = checksumOf(bytes.substr(header.startOf(section), header.bytesIn(section)));
  std::memcpy(&bytes[header.startOf(falg::Checksums) + 4 * header.firstBlockOf(section)], &sum, 4);
  return bytes;
}

}  // namespace

TEST_CASE("a .falg file keeps every kind of id, and the flags", "[io]") {
  const std::string text = GENERATE("5 6 1\n", "3 70 1\n9 3 2\n", "-1 007 1\n99999999999999999999 -1 2\n",
                                    "from,to,w\nNew York,=b,0.5\n", "1::x::3\n4::x::2\n", "p sp 0 0\n");
  ReadOptions options = weighted();
  options.undirected = options.simple = GENERATE(false, true);
  CAPTURE(text);
  const Topology graph = graphOf(text, options);
  const Topology again = graphOf(saved(graph), weighted());
  CHECK(describe(again) == describe(graph));
  CHECK(again.simple == graph.simple);
  CHECK(again.leftPoints == graph.leftPoints);
  for (int32_t p = 0; p < graph.points; ++p) CHECK(again.ids->find(idOf(graph.ids.get(), p)) == p);
}

TEST_CASE("the weights of a .falg file take the program's type, exactly or not at all", "[io]") {
  const auto as = [](const char* weight, ScalarType stored, ScalarType wanted) {
    return outcome(saved(graphOf(std::string("1 2 ") + weight, weighted(stored))), weighted(wanted));
  };
  CHECK(as("-7", ScalarType::Int, ScalarType::Double) == "2: 1>2:-7");
  CHECK(as("4", ScalarType::Double, ScalarType::UChar) == "2: 1>2:4");
  CHECK(as("inf", ScalarType::Double, ScalarType::Int) == "2: 1>2:inf");
  CHECK(as("9007199254740993", ScalarType::ULong, ScalarType::Long) == "2: 1>2:9007199254740993");
  CHECK(as("4", ScalarType::None, ScalarType::Float) == "2: 1>2:1");
  CHECK(as("0.5", ScalarType::Double, ScalarType::None) == "2: 1>2");
  CHECK_THAT(as("0.5", ScalarType::Float, ScalarType::Int), Contains("g.txt: ") && Contains("whole number"));
  CHECK_THAT(as("-1", ScalarType::Int, ScalarType::UInt), Contains("out of range"));
  CHECK_THAT(as("1e60", ScalarType::Double, ScalarType::Float), Contains("out of range"));
}

TEST_CASE("a damaged .falg file is refused", "[io]") {
  const Topology graph = graphOf("a b 1\na c 2\nc a 3\n", weighted(ScalarType::Int));
  const std::string bytes = saved(graph);
  for (const size_t length : {size_t{6}, size_t{55}, size_t{4096}, bytes.size() - 1})
    CHECK_THAT(outcome(bytes.substr(0, length)), Contains("cut off"));
  for (size_t at = 0; at < bytes.size(); at += at % falg::pageBytes < 70 ? 1 : falg::pageBytes - 70) {
    std::string flipped = bytes;
    flipped[at] ^= 0x40;
    const std::string found = outcome(flipped, weighted(ScalarType::Int));
    const bool padding = bytes[at] == 0 && found == describe(graph);
    CAPTURE(at, found);
    CHECK((padding || found.find("g.txt: ") != std::string::npos));
  }
  CHECK_THAT(outcome(bytes.substr(0, 8) + '\2' + bytes.substr(9)), Contains("version 2"));
  CHECK_THAT(outcome(forged(bytes, falg::Ends, 4, 3)), Contains("leads to point 3"));
  CHECK_THAT(outcome(forged(bytes, falg::Ends, 4, 0)), Contains("not in order"));
  CHECK_THAT(outcome(forged(bytes, falg::Offsets, 8, 9)), Contains("offsets"));
  CHECK_THAT(outcome(forged(bytes, falg::PointIds, 1, 1 << 30)), Contains("corrupt"));
}

TEST_CASE("a mapped graph has its slack, and outlives its file", "[io]") {
  // The ends fill whole pages, and the weights follow them in the file.
  std::string text;
  for (int i = 0; i < 1 << 17; ++i) text += std::to_string(i % 5000) + " " + std::to_string(i % 777) + " 9\n";
  const Topology original = graphOf(text, weighted());
  const Folder folder;
  writeGraph(folder / "g.falg", original);
  const Topology graph = readGraph(folder / "g.falg", weighted());
  std::ostringstream maps;
  maps << std::ifstream("/proc/self/maps").rdbuf();
  CHECK_THAT(maps.str(), Contains("/g.falg"));
  CHECK(std::string(reinterpret_cast<const char*>(graph.out.ends.end()), Memory::slack) ==
        std::string(Memory::slack, '\0'));

  writeGraph(folder / "g.falg", graph);
  writeGraph(folder / "g.falg.zst", readGraph(folder / "g.falg", weighted()));
  writeGraph(folder / "g.falg", graphOf("1 2\n"));
  CHECK((describe(graph) == describe(original)));
  CHECK((outcomeOf(folder / "g.falg.zst", weighted()) == describe(original)));
}

}  // namespace fal::rt::test
