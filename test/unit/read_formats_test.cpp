#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include "runtime/io/streams/destination.h"
#include "test/unit/host_io.h"

namespace fal::rt::test {
namespace {

using Catch::Contains;

template <class T>
std::string packed(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

std::string matrix(const std::string& kind, const std::string& body) {
  return outcome("%%MatrixMarket matrix " + kind + "\n" + body, weighted());
}

std::string compressed(const std::string& text, const std::string& suffix) {
  const Folder folder;
  Destination to(folder / ("g" + suffix));
  to.write(text);
  to.commit();
  return folder.read("g" + suffix);
}

std::string archived(const char* format, const std::vector<std::pair<std::string, std::string>>& members) {
  std::string bytes(1 << 16, '\0');
  size_t used = 0;
  archive* writer = archive_write_new();
  archive_write_set_format_by_name(writer, format);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &used);
  for (const auto& [name, text] : members) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, static_cast<int64_t>(text.size()));
    archive_write_header(writer, entry);
    archive_write_data(writer, text.data(), text.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, used);
}

std::string outcomeOfPipe(const std::string& bytes) {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  REQUIRE(write(ends[1], bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size()));
  close(ends[1]);
  std::string result = outcomeOf("/dev/fd/" + std::to_string(ends[0]));
  close(ends[0]);
  return result;
}

}  // namespace

TEST_CASE("Matrix Market", "[io]") {
  CHECK(matrix("coordinate pattern symmetric", "5 5 3\n2 1\n\n% c\n3 2\n3 3\n") == "5: 1-2:1 2-3:1 3-3:1");
  CHECK(matrix("coordinate real symmetric", "3 3 2\n2 1 0\n2 3 4\n") == "3: 1-2:0 2-3:4");
  CHECK(matrix("coordinate integer skew-symmetric", "2 2 1\n2 1 4\n") == "2: 1>2:-4 2>1:4");
  CHECK(matrix("coordinate real general", "1 2 1\n1 1 7\n") == "3: row:1>col:1:7");
  CHECK(matrix("array real general", "2 2\n0\n3\n4\n0\n") == "2: 1>2:4 2>1:3");
  CHECK(outcome("%MatrixMarket  MATRIX Coordinate Double General\n2 2 1\n1 2 1\n") == "2: 1>2");
  CHECK(matrix("coordinate real general", "%%GraphBLAS type double\n2 2 2\n1 2 -.28\n1 2 12.\n") ==
        "2: 1>2:-0.28 1>2:12");
  CHECK(matrix("array real symmetric", "2 2\n1\n2\n3\n") == "2: 1-1:1 1-2:2 2-2:3");
  CHECK(matrix("array integer skew-symmetric", "2 2\n5\n") == "2: 1>2:-5 2>1:5");
  CHECK_THAT(matrix("coordinate real general", "2 2 1\n0 1 1\n"), Contains("g.txt:3: id 0"));
  CHECK_THAT(matrix("coordinate real general", "2 2 2\n1 1 1\n"), Contains("declares 2 entries"));
  CHECK_THAT(matrix("coordinate real symmetric", "2 2 2\n1 2 1\n2 1 1\n"),
             Contains("both (1, 2) and (2, 1)"));
  CHECK_THAT(matrix("coordinate complex general", "1 1 0\n"), Contains("complex"));
  CHECK_THAT(matrix("array real general", "2 2\n1\n"), Contains("before the matrix is full"));
  CHECK_THAT(matrix("coordinate real general", "99999999999 99999999999 1\n"), Contains("g.txt:2: "));
  CHECK_THAT(outcome("2 2 1\n1 2 5\n", {}, "g.mtx"), Contains("--format mtx"));
  CHECK(outcome("2 2 1\n1 2 5\n", weighted(ScalarType::Int, "mtx")) == "2: 1>2:5");
}

TEST_CASE("DIMACS", "[io]") {
  CHECK(outcome("c\np sp 3 2\nc x\na 1 2 9\na 1 2 4\n", weighted()) == "3: 1>2:9 1>2:4");
  for (const std::string count : {"1", "2"})
    CHECK(outcome("p edge 3 " + count + "\nn 1 5\ne 1 2\ne 2 1\n") == "3: 1-2");
  for (const std::string problem : {"col", "edges"})
    CHECK(outcome("p " + problem + " 2 2\ne 2 1\ne 2 2\n") == "2: 1-2 2-2");
  CHECK(outcome("p sp 2 1\na 1 2 3\n", {}, "g.gr") == "2: 1>2");
  CHECK_THAT(outcome("14\np edge 2 1\n\x80", {}, "g.col.b"), Contains("bit matrix"));
  CHECK_THAT(outcome("p sp 3 1\na 0 1 1\n"), Contains("g.txt:2: id 0"));
  CHECK_THAT(outcome("p sp 3 9999999999999\na 1 2 1\n"), Contains("but the file has 1"));
  CHECK_THAT(outcome("p aux sp co 1\nv 1 2 3\n"), Contains("coordinates"));
}

TEST_CASE("Falcon's text format", "[io]") {
  CHECK(outcome("5 2\n1 3 7\n0 1 2\n", weighted()) == "5: 0>1:2 1>3:7");
  CHECK_THAT(outcome("3 1\n0 3 1\n"), Contains("g.txt:2: id 3") && Contains("3 points"));
  CHECK_THAT(outcome("3 2\n0 1 1\n"), Contains("declares 2 edges"));
}

TEST_CASE("METIS", "[io]") {
  CHECK(outcome("% c\n4 2\n2 4\n1\n\n% c\n1\n\n") == "4: 1-2 1-4");
  CHECK(outcome("2 1 011\n9 2 5\n8\t1\t5\n", weighted(), "g.graph") == "2: 1-2:5");
  for (const std::string format : {"10", "010", "100"})
    CHECK(outcome("2 1 " + format + "\n1 2\n2 1\n", weighted(), "g.graph") == "2: 1-2:1");
  CHECK(outcome("2 1 111 2\n1 2 2 2 0.5\n2 1 1 1 0.5\n", weighted(), "g.graph") == "2: 1-2:0.5");
  CHECK_THAT(outcome("2 1 1\n2 0.5\n1 0.5\n", weighted(ScalarType::Int), "g.graph"), Contains("g.graph:2: "));
  CHECK_THAT(outcome("3 2\n2\n1\n\n", {}, "g.graph"), Contains("declares 2 edges"));
  CHECK(outcome("1 2\n2 3\n3 1\n", {}, "g.graph") == "3: 1>2 2>3 3>1");
  CHECK_THAT(outcome("3 1\n2\n3\n\n", {}, "g.graph"), Contains("both its ends"));
  CHECK_THAT(outcome("3 1\n2\n1\n", {}, "g.graph"), Contains("declares 3 points"));
}

TEST_CASE("a long METIS file or array keeps each line's place across chunks", "[io]") {
  constexpr int points = 200001;
  std::string metis = std::to_string(points) + " " + std::to_string(points / 3) + "\n";
  std::string pairs = std::to_string(points) + ":";
  for (int p = 1; p < points; p += 3) {
    metis += std::to_string(p + 2) + "\r\n\r\n % a comment\r\n" + std::to_string(p) + "\r\n";
    pairs += " " + std::to_string(p) + "-" + std::to_string(p + 2);
  }
  CHECK((outcome(metis + "\n\n", {}, "g.graph") == pairs));
  CHECK_THAT(outcome(metis + "\n1\n", {}, "g.graph"), Contains("g.graph:266671: there are more lines"));

  for (const std::string kind : {"general", "symmetric", "skew-symmetric"}) {
    constexpr int order = 900;
    std::string array = "900 900\n";
    std::string entries;
    for (int j = 1; j <= order; ++j) {
      for (int i = kind == "general" ? 1 : j + (kind == "symmetric" ? 0 : 1); i <= order; ++i) {
        const bool filled = (i * 7 + j) % 101 == 0;
        array += filled ? "1.5\n% c\n" : "0.0000 ";
        if (filled) entries += std::to_string(i) + " " + std::to_string(j) + " 1.5\n";
      }
    }
    const std::string size =
        "900 900 " + std::to_string(std::count(entries.begin(), entries.end(), '\n')) + "\n";
    const std::string expected = matrix("coordinate real " + kind, size + entries);
    CHECK(expected.substr(0, 4) == "900:");
    CHECK((matrix("array real " + kind, array) == expected));
    CHECK_THAT(matrix("array real " + kind, array + "1\n"), Contains("more values"));
  }
}

TEST_CASE("KONECT", "[io]") {
  CHECK(outcome("% bip unweighted\n% 1 2 1\n1 1\n") == "3: left:1-right:1");
  CHECK(outcome("% sym positive\n1 2 7 99\n2 1 7 99\n", weighted()) == "2: 1-2:1 1-2:1");
  CHECK(outcome("% asym signed\n% 1 3 3\n1 2 -0.5\n", weighted()) == "3: 1>2:-0.5");
  CHECK_THAT(outcome("% asym dynamic\n1 2 +1\n"), Contains("removals"));
}

TEST_CASE("Graphalytics", "[io]") {
  const Folder folder;
  folder.write("g.v", "5 extra\n7\n9000000000\n");
  folder.write("g.e", "7 5 0.5\n");
  folder.write("g.properties", "graph.g.directed = false\ngraph.g.meta.edges = 1\n");
  for (const char* name : {"g.v", "g.e", "g.properties"})
    CHECK(outcomeOf(folder / name, weighted()) == "3: 5-7:0.5");
  CHECK_THAT(outcomeOf(folder.write("g.e", "7 6\n")), Contains("'6', which is not in"));
  CHECK_THAT(outcomeOf(folder.write("g.e", "")), Contains("declares 1 edges"));
  CHECK(outcome("1 2 3\n4\n", {}, "dir-input") == "4: 1>2 1>3");
}

TEST_CASE("GAP's binary files", "[io]") {
  const std::string header = '\0' + packed<int64_t>({4, 3, 0, 2, 3, 4});
  const std::string unsorted = header + packed<int32_t>({2, 1, 0, 0});
  CHECK(outcome(unsorted, weighted()) == "3: 0-1:1 0-2:1");
  CHECK(outcomeOfPipe(unsorted) == "3: 0-1 0-2");
  for (const ScalarType type : {ScalarType::Int, ScalarType::Double})
    CHECK(outcome(header + packed<int32_t>({2, 9, 1, -8, 0, -8, 0, 9}), weighted(type)) == "3: 0-1:-8 0-2:9");
  CHECK(graphOf(header + packed<int32_t>({1, 2, 0, 0})).simple);
  CHECK_THAT(outcome(header + packed<int32_t>({1, 3, 0, 0})), Contains("leads to point 3"));
  CHECK_THAT(outcome(header + packed<int32_t>({1, 2, 0, 1})), Contains("no reverse"));
  CHECK_THAT(outcome(header + packed<int32_t>({1})), Contains("cut off"));
  CHECK_THAT(outcome('\0' + packed<int64_t>({0, 2, 0, 5, 0})), Contains("offsets"));
  CHECK_THAT(outcome('\1' + packed<int64_t>({int64_t{1} << 40, 1 << 30, 0})), Contains("cut off"));
}

TEST_CASE("Galois's binary files", "[io]") {
  const std::string one = packed<int64_t>({1, 4, 2, 1, 1, 1});
  CHECK(outcome(one + packed<int32_t>({1, 0, 6}), weighted()) == "2: 0>1:6");
  CHECK(outcome(one + packed<int32_t>({1, 6}), weighted()) == "2: 0>1:6");
  CHECK(outcome(one + packed<int32_t>({1, 0}) + packed({0.5F}),
                weighted(ScalarType::Float, "galois-float")) == "2: 0>1:0.5");
  CHECK(outcome(one + packed<int32_t>({1, 6}), weighted(ScalarType::Int)) == "2: 0>1:6");
  CHECK_THAT(outcome(one + packed<int32_t>({1, -6}), weighted(ScalarType::UInt)), Contains("out of range"));
  CHECK_THAT(outcome(one + packed<int32_t>({1}) + packed({0.5F}), weighted(ScalarType::Int, "galois-float")),
             Contains("g.txt: ") && Contains("whole number"));
  CHECK(outcome(packed<int64_t>({2, 0, 2, 1, 1, 1, 1})) == "2: 0>1");
  for (const std::string& padding : {std::string(), std::string(8, '\0')})
    CHECK(outcome(packed<int64_t>({2, 4, 2, 1, 1, 1, 1}) + padding + packed({6}), weighted()) == "2: 0>1:6");
  CHECK_THAT(outcome(one + packed<int32_t>({2, 0, 6})), Contains("leads to point 2"));
  CHECK_THAT(outcome(packed<int64_t>({1, 0, 2, 1, 2, 1, 1})), Contains("offsets"));
  CHECK_THAT(outcome("p sp 2 1\na 1 2 3\nc the end of a long text\n", weighted(ScalarType::Int, "galois")),
             Contains("version 1 or 2"));
  CHECK_THAT(outcome(packed<int64_t>({1, 4, -1, -1})), Contains("cut off"));
}

TEST_CASE("compressed files are read to their end, whatever their name", "[io]") {
  const std::string suffix = GENERATE(".gz", ".bz2", ".xz", ".zst", ".lz4");
  CAPTURE(suffix);
  const std::string two = compressed("1 2\n", suffix) + compressed("2 3\n", suffix);
  CHECK(outcome(two) == "3: 1>2 2>3");
  CHECK(outcomeOfPipe(two) == "3: 1>2 2>3");
  CHECK(outcome("1 2\n", {}, "g" + suffix) == "2: 1>2");
  const size_t second = compressed("1 2\n", suffix).size();
  for (size_t length = second + 1; length < two.size(); ++length) {
    CAPTURE(length);
    CHECK_THAT(outcome(two.substr(0, length)), Contains("corrupt"));
  }
  CHECK_THAT(outcome(two.substr(0, second) + "?" + two.substr(second + 1)), Contains("corrupt"));
}

TEST_CASE("xz may have padding, and zstd skippable frames and long windows", "[io]") {
  const std::string padded = compressed("1 2\n", ".xz") + std::string(4, '\0');
  CHECK(outcome(padded + padded) == "2: 1>2 1>2");
  const std::string skippable = packed<uint32_t>({0x184d2a50, 4, 0});
  // A window of 2 GiB, and a last block of four bytes as they are.
  const std::string wide = packed<uint8_t>({0x28, 0xb5, 0x2f, 0xfd, 0, 21 << 3, 4 << 3 | 1, 0, 0}) + "2 3\n";
  CHECK(outcome(skippable + compressed("1 2\n", ".zst") + skippable + wide) == "3: 1>2 2>3");
}

TEST_CASE("a gzip file with a wrong checksum is refused", "[io]") {
  std::string bytes = compressed("1 2\n2 3\n3 4\n", ".gz");
  CHECK(outcome(bytes) == "4: 1>2 2>3 3>4");
  bytes[bytes.size() - 6] ^= 1;
  CHECK_THAT(outcome(bytes), Contains("checksum"));
  const std::string sound = compressed("4 5\n", ".gz");
  CHECK_THAT(outcome(bytes + sound), Contains("checksum"));
  CHECK(outcome(sound + std::string(100, '\0')) == "2: 4>5");
  CHECK_THAT(outcome(sound + "5 6\n"), Contains("corrupt"));
  CHECK_THAT(outcome(compressed("", ".gz")), Contains("empty"));
  bytes = compressed(archived("ustar", {{"g.txt", "1 2\n"}}), ".gz");
  CHECK(outcome(bytes) == "2: 1>2");
  bytes[bytes.size() - 6] ^= 1;
  CHECK_THAT(outcome(bytes), Contains("checksum"));
}

TEST_CASE("the graph is found in an archive", "[io]") {
  const char* format = GENERATE("ustar", "zip");
  const std::string litter =
      archived(format, {{"README", "x"}, {"__MACOSX/._a", "x"}, {"a.gz", compressed("1 2\n", ".gz")}});
  CHECK(outcome(litter) == "2: 1>2");
  CHECK(outcomeOfPipe(litter) == "2: 1>2");
  CHECK(outcome(compressed(archived(format, {{"g.e", "1 2\n"}, {"g.v", "1\n2\n3\n"}}), ".zst")) == "3: 1>2");
  const std::string other = "8 9\n";
  CHECK(outcome(archived(format, {{"m/m_b.mtx", other}, {"m/m.mtx", "1 2\n"}, {"m/z.mtx", other}})) ==
        "2: 1>2");
  CHECK(outcome(archived(format, {{"k/meta.k", other}, {"k/out.k", "1 2\n"}})) == "2: 1>2");
  CHECK_THAT(outcome(archived(format, {{"a.txt", "1 2\n2 3\n"}}).substr(0, format[0] == 'u' ? 516 : 40)),
             Contains("corrupt"));
  CHECK_THAT(outcome(archived(format, {{"a.txt", "1 2\n"}, {"b.txt", "1 2\n"}})), Contains("a.txt, b.txt"));
}

}  // namespace fal::rt::test
