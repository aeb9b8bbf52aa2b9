#include "runtime/io/write/output.h"

#include <unistd.h>

#include <cmath>

#include "runtime/io/write/write_graph.h"
#include "test/unit/host_io.h"

namespace fal::rt::test {
namespace {

using Catch::Contains;

template <class T>
Column column(const char* name, ScalarType type, const std::vector<T>& values) {
  return {name, type, values.data(), sizeof(T)};
}

template <class Content>
void writeTo(const std::string& path, const Content& content) {
  Output output(path);
  output.write(content);
  output.commit();
}

template <class Content>
std::string written(const std::string& name, const Content& content) {
  const Folder folder;
  writeTo(folder / name, content);
  return folder.read(name);
}

}  // namespace

TEST_CASE("a table is written in the format of its extension", "[io]") {
  const Topology graph = graphOf("5 7\n7 9\n");
  const std::vector<int32_t> depth{0, -1, INT32_MAX};
  const std::vector<float> rank{0.1F, 100000, -INFINITY};
  const std::vector<int32_t> parent{-1, 0, 1};
  Table table{3,
              graph.ids.get(),
              true,
              nullptr,
              {column("depth", ScalarType::Int, depth), column("rank", ScalarType::Float, rank),
               column("parent", ScalarType::Point, parent)}};
  CHECK(written("o", table) == "5 0 0.1 none\n7 -1 100000 5\n9 inf -inf 7\n");
  CHECK(written("o.CSV", table) == "id,depth,rank,parent\n5,0,0.1,none\n7,-1,100000,5\n9,inf,-inf,7\n");
  CHECK_THAT(written("o.npy", table), Contains("'<f8'") && Contains("(3, 3)"));
  table.columns.resize(1);
  CHECK(written("o.mtx", table) == "%%MatrixMarket matrix array real general\n3 1\n0\n-1\ninf\n");
  const std::string array = written("o.npy", table);
  CHECK_THAT(array, Contains("'<i4'") && Contains("(3,)"));
  CHECK(array.substr(128) == std::string(reinterpret_cast<const char*>(depth.data()), 12));
  CHECK_THROWS_WITH(written("o.sg", table), Contains("holds a graph"));

  const std::vector<int32_t> route{2, 0};
  table.rows = 2;
  table.points = route.data();
  CHECK(written("o.tsv", table) == "id\tdepth\n9\tinf\n5\t0\n");
}

TEST_CASE("names are quoted in CSV and cannot become formulas", "[io]") {
  const Topology graph = graphOf("from,to\n=1+1,\"a,\"\"b\"\n-5,@x\n");
  const std::vector<int32_t> points{0, 1, 2, 3};
  const Table table{4, graph.ids.get(), true, points.data(), {}};
  CHECK(written("o.csv", table) == "id\n-5\n'=1+1\n'@x\n\"a,\"\"b\"\n");
  CHECK(written("o.txt", table) == "-5\n=1+1\n@x\na,\"b\n");
  CHECK_THROWS_WITH(written("o.npy", table), Contains("write .csv"));

  const Folder folder;
  for (const std::string name :
       {"=1+1", "+A1", "-1+1", "@x", "\t=1", "\r=1", "\n=1", " =1", "\uff1d1", "'=1"}) {
    CAPTURE(name);
    const Topology named = graphOf("source target\n\"" + name + "\" \"" + name + "\"\n");
    for (const char* file : {"g.csv", "g.tsv"}) {
      writeGraph(folder / file, named);
      const std::string text = folder.read(file);
      CHECK(text.find("'" + name) < text.rfind("'" + name));
      CHECK(outcomeOf(folder / file) == "1: " + name + ">" + name);
    }
  }
}

TEST_CASE("a large table keeps its order", "[io]") {
  std::vector<int64_t> values;
  std::string expected;
  for (int64_t i = 0; i < 300000; ++i) expected += std::to_string(values.emplace_back(i * i)) + "\n";
  CHECK((written("o", Table{300000, nullptr, false, nullptr, {column("v", ScalarType::Long, values)}}) ==
         expected));
}

TEST_CASE("an undirected edge is output once", "[io]") {
  CHECK(written("o", madeUndirected(graphOf("2 1\n2 2\n"))) == "1 2 1\n2 2 1\n");
}

TEST_CASE("a file appears whole or not at all", "[io]") {
  const Folder folder;
  const std::string path = folder.write("o", "old");
  Output(path).write("new");
  CHECK(folder.read("o") == "old");
  CHECK(folder.files() == 1);
  std::filesystem::create_symlink("o", folder / "link");
  writeTo(folder / "link", "new");
  CHECK(std::filesystem::is_symlink(folder / "link"));
  CHECK(folder.read("o") == "new");
  CHECK(folder.files() == 2);
  CHECK_THROWS_WITH(Output(folder / "absent/o"), Contains("absent/o: cannot write"));
  CHECK_THROWS_AS(Output(folder / "."), Error);
}

TEST_CASE("a full disk and a closed pipe are errors", "[io]") {
  if (std::filesystem::is_character_file("/dev/full"))
    CHECK_THROWS_WITH(writeTo("/dev/full", "x"), Contains("No space"));
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  Output output("/dev/fd/" + std::to_string(ends[1]));
  for (const int end : ends) close(end);
  output.write("x");
  CHECK_THROWS_WITH(output.commit(), Contains("Broken pipe"));
}

TEST_CASE("a written graph reads back the same", "[io]") {
  const Folder folder;
  const auto check = [&](const Topology& graph, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      CAPTURE(name);
      writeGraph(folder / name, graph);
      CHECK(outcomeOf(folder / name, weighted(graph.weightType)) == describe(graph));
    }
  };
  ReadOptions options = weighted(GENERATE(ScalarType::None, ScalarType::Int, ScalarType::Double));
  options.undirected = GENERATE(false, true);
  const Topology fromOne = graphOf("p sp 4 4\na 1 2 5\na 1 2 5\na 2 2 -1\na 3 1 0\n", options);
  check(fromOne, {"g.txt", "g.csv", "g.tsv", "g.mtx", "g.txt.gz", "g.falg"});
  if (!options.undirected) check(fromOne, {"g.gr"});
  check(graphOf("4 3\n0 1 5\n0 1 2\n2 2 1\n", options), {"g.wsg"});
  check(graphOf("p sp 2 0\n", options), {"g.txt", "g.csv", "g.mtx"});
  check(graphOf("from,to\n\"#a b\",=c\n\"d,\"\"\",'=e\nsource,x\n", options), {"g.txt", "g.csv", "g.tsv"});
  check(graphOf("0 1\n1 2\n", options), {"g.sg"});
  check(graphOf("p edge 4 2\ne 1 4 7\ne 1 2 3\n", options), {"g.graph", "g.col"});
  CHECK_THROWS_WITH(writeGraph(folder / "g.graph", fromOne), Contains("without loops"));
  CHECK_THROWS_WITH(writeGraph(folder / "g.wsg", graphOf("0 1 0.5\n", weighted())), Contains("0.5"));
}

}  // namespace fal::rt::test
