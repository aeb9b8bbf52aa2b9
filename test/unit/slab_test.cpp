#include "runtime/io/read/slab.h"

#include <omp.h>
#include <sys/stat.h>

#include <random>

#include "runtime/base/bytes.h"
#include "runtime/io/write/write_graph.h"
#include "test/unit/host_io.h"
#include "test/unit/thread_ranks.h"

namespace fal::rt::test {
namespace {

using Catch::Contains;

/// All that some runs of rows hold, in a form that does not depend on where they are cut.
struct Contents {
  std::string facts;
  std::vector<int64_t> degrees;
  std::string ends;
  std::string weights;
  int64_t edges = 0;

  void add(const Topology& rows) {
    std::string own = std::to_string(rows.points) + " " + std::to_string(rows.leftPoints) +
                      (rows.undirected ? " undirected" : "") + (rows.simple ? " simple " : " ") +
                      std::to_string(sizeOf(rows.weightType));
    for (int32_t p = 0; p < rows.points; ++p) appendId(rows.ids.get(), p, own += ' ');
    if (facts != own) facts += own;
    for (size_t p = 1; p < rows.out.offsets.size(); ++p)
      degrees.push_back(rows.out.offsets[p] - rows.out.offsets[p - 1]);
    ends += bytesOf(rows.out.ends.data(), rows.out.ends.size());
    weights += bytesOf(static_cast<const char*>(rows.out.weights.data()), rows.out.weights.size());
    edges += rows.edges();
  }
  auto tied() const { return std::tie(facts, degrees, ends, weights); }
};

struct Shares {
  std::string failure;
  /// The fraction of the edges that the fullest rank has.
  double largest = 0;
};

/// Checks that the ranks together have the graph, or each the error, of a single process.
Shares checkSlabs(int ranks, const std::string& path, const ReadOptions& options,
                  const std::function<std::string(int)>& pathOn = nullptr) {
  CAPTURE(ranks, options.undirected, options.simple);
  Contents whole;
  Shares shares;
  try {
    whole.add(readGraph(path, options));
  } catch (const Error& error) {
    shares.failure = error.what();
  }
  std::vector<Slab> slabs(ranks);
  const auto failures = onRanks(ranks, [&](Transport& transport) {
    omp_set_num_threads(1);
    slabs[transport.rank()] = readSlab(pathOn ? pathOn(transport.rank()) : path, options, transport);
  });
  REQUIRE(failures == std::vector<std::string>(ranks, shares.failure));
  if (!shares.failure.empty()) return shares;
  Contents joined;
  for (int rank = 0; rank < ranks; ++rank) {
    const Slab& slab = slabs[rank];
    REQUIRE(slab.firstPoints == slabs[0].firstPoints);
    REQUIRE(slab.firstPoints[rank] == static_cast<int32_t>(joined.degrees.size()));
    REQUIRE(slab.rows.out.offsets[0] == 0);
    REQUIRE(slab.edges == whole.edges);
    joined.add(slab.rows);
    shares.largest = std::max(shares.largest, static_cast<double>(slab.rows.edges()) / (slab.edges + 1e-9));
  }
  CHECK((joined.tied() == whole.tied()));
  return shares;
}

ReadOptions variant(int number) {
  ReadOptions options = weighted(number == 3 ? ScalarType::None : ScalarType::Double);
  options.undirected = number % 2 == 1;
  options.simple = number >= 2;
  return options;
}

/// Has parallel edges of different weights, and is long enough for several chunks on each of two ranks.
std::string randomLines(int count, const std::string& before, const std::string& between,
                        const std::string& end) {
  std::mt19937 random(count);
  std::string text;
  for (int i = 0; i < count; ++i) {
    text += before + std::to_string(1 + random() % 2000) + between + std::to_string(1 + random() % 1500) +
            between + std::to_string(random() % 3) + end;
  }
  return text;
}

}  // namespace

TEST_CASE("ranks read small files as one process does, wherever they are cut", "[io]") {
  const std::string mtx = "%%MatrixMarket matrix coordinate ";
  const std::string text = GENERATE_COPY(
      as<std::string>(), "1 2\n", "5 9 1\n9 5 1\n5 9 2\n9 5 2\n9 9 3\n70 5 1", "1 2 7\n1 2 3\n2 1 7\n2 1 3\n",
      "1 2 7\n1 2 3\n2 1 7\n2 1 3\n8 9 1\n", "1 2\r\r\n2 3\r\r\n\r\r\n3 4\r\r\n4\r\r\n",
      "1 2\r2 3\r\r3 x y z\r", "1 2\n2 3\n3 4000000000\n", "10 9\n9 8\n8 7\n7 -1\n",
      "10 9\n9 8\n8 7\n7 last\n", "7 1\n2 3\n3 4\n4 007\n",
      "\xef\xbb\xbfTitle\n\nto;from;km\nb;a;0,5\nc;b;2\na;c;3\n", "from,to\n\"a\n1,2\n3,4\n5,6\nb\",c\nc,d\n",
      "from,to\na,b\nb,c\nc,\"d\n", "1 2\n2 3\n3 4\n#falc:undirected\n#falc:point 9\n",
      "# only\n# comments\n", "4 3\n0 1\n1 2\n2 3\n", "1::1::3\n2::1::4\n3::7::1\n",
      "1::1::3\n2::1::4\n3::7::1\n2::1::5\n", "Source,Target,Type\n2,1,Undirected\n3,1,Undirected\n",
      "5 2\n1 3 7\n0 1 2\n", "p sp 0 0\n", "p sp 9 3\na 1 2 9\nc x\na 1 2 4\na 8 1 1\n",
      "p sp 9 4\na 1 2 9\na 1 2 4\na 8 1 1\n", "p edge 4 2\ne 1 2\ne 2 1\ne 4 3\ne 3 4\n",
      "p edge 4 3\ne 1 2\ne 2 1\ne 4 3\ne 3 4\n", "p edge 4 3\ne 1 2\ne 2 3\ne 4 3 8\n",
      "% bip unweighted\n1 1\n2 1\n3 5\n", "% c\n4 2\n2 4\n1\n\n1\n",
      mtx + "real symmetric\n5 5 4\n2 1 1\n3 3 2\n2 1 3\n4 5 4\n", mtx + "pattern general\n2 5 2\n1 5\n2 1\n",
      mtx + "real symmetric\n5 5 4\n4 5 1\n3 3 2\n2 1 3\n5 4 4\n",
      mtx + "real general\n2 2 3\n1 1 1\n3 1 1\n0 1 1\n",
      mtx + "integer skew-symmetric\n3 3 2\n2 1 4\n3 1 5\n",
      "%%MatrixMarket matrix array real general\n1 2\n3\n4\n");
  CAPTURE(text);
  const Folder folder;
  const std::string path = folder.write("g.txt", text);
  for (int number = 0; number < 4; ++number) {
    for (const int ranks : {1, 2, 3, 5}) checkSlabs(ranks, path, variant(number));
  }
}

TEST_CASE("each rank holds about its share of a large file", "[io]") {
  constexpr int lines = 240000;
  const int number = GENERATE(0, 1, 2, 3);
  const std::array<std::string, 4> texts{
      "p sp 3000 240000\n" + randomLines(number == 0 ? lines : 0, "a ", " ", "\n"),
      "source,target,weight\r\n" + randomLines(number == 1 ? lines : 0, "n", ",", "\r\n"),
      "%%MatrixMarket matrix coordinate real general\n2000 2000 240000\n" +
          randomLines(number == 2 ? lines : 0, "", " ", "\n"),
      randomLines(number == 3 ? lines : 0, "7", "\t", "\n")};
  const Folder folder;
  const std::string path = folder.write("g.txt", texts[number]);
  writeGraph(folder / "g.falg", readGraph(path, weighted()));
  for (const int ranks : {2, 5}) {
    for (const std::string& file : {path, folder / "g.falg"}) {
      const Shares shares = checkSlabs(ranks, file, variant(number));
      CHECK(shares.failure.empty());
      // The rows of a .falg file are dealt before its reverse edges are known.
      CHECK(shares.largest < (file == path || number % 2 == 0 ? 1.1 / ranks : 0.8));
    }
  }
}

TEST_CASE("an error in a later rank's share is reported on all, with its place", "[io]") {
  const Folder folder;
  const std::string lines = randomLines(100000, "", " ", "\n");
  const std::string path = folder.write("g.txt", "# c\n" + lines + "1 2 x\n" + lines + "1 2 y\n");
  CHECK_THAT(checkSlabs(3, path, weighted()).failure, Contains("g.txt:100002: the weight 'x'"));

  writeGraph(folder / "g.falg", readGraph(path, {}));
  std::string bytes = folder.read("g.falg");
  bytes[bytes.size() - 20000] ^= 1;
  CHECK_THAT(checkSlabs(3, folder.write("g.falg", bytes), {}).failure, Contains("checksum"));
}

TEST_CASE("rank 0 alone reads what the others cannot", "[io]") {
  const Folder folder;
  const std::string text = randomLines(100, "", " ", "\n");
  const std::string path = folder.write("g.txt", text);
  const auto elsewhere = [&](const std::string& other) {
    return [=](int rank) { return rank == 1 ? other : path; };
  };
  CHECK(checkSlabs(3, path, weighted(), elsewhere(folder / "absent")).largest == Approx(1));
  CHECK(checkSlabs(3, path, weighted(), elsewhere(folder.write("old.txt", "1 2 3\n"))).largest == Approx(1));
  CHECK_THAT(checkSlabs(2, folder / "absent", {}).failure, Contains("cannot open"));
  for (const char* name : {"g.txt.gz", "g.wsg"}) {
    writeGraph(folder / name, readGraph(path, weighted()));
    CHECK(checkSlabs(2, folder / name, weighted()).largest == Approx(1));
  }
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  std::thread writer([&] { folder.write("pipe", text); });
  CHECK(checkSlabs(2, path, weighted(), [&](int) { return folder / "pipe"; }).largest == Approx(1));
  writer.join();
}

}  // namespace fal::rt::test
