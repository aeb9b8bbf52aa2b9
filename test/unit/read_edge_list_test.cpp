#include <random>
#include <set>

#include "test/unit/host_io.h"

namespace fal::rt::test {

using Catch::Contains;

TEST_CASE("an edge list reads alike however it was saved", "[io]") {
  const std::string text =
      GENERATE(as<std::string>(), "1 2 0.5\n2 10 3\n", "1 2 .5\r\n2 10 3.", "1\t2\t5E-1\r\r\n2\t10\t+3\r\r\n",
               "1 2 0.5\r2 10 3\r",
               "\xef\xbb\xbf"
               "1 2 0.5\n2 10 3\n",
               "# c \"\n\n 1  2\t0.5 \n% c\n\n2 10 3 # c\n\n\n", "1,2,0.5\n2,10,3\n",
               "1, 2, 0.5,\n,,\n2, 10, 3,\n", "1;2;0,5\n2;10;3\n", "1 2 0,5\n2 10 3\n", "1|2|0.5\n2|10|3\n",
               "Weight,TARGET,Source\n0.5,2,1\n3,10,2\n", "Roads, 2020\n\nfrom;to;km\n1;2;0,5\n2;10;3\n",
               "My road graph of today\n1 2 0.5\n2 10 3\n", "sep=;\na;b;cost\n1;2;0,5\n2;10;3\n",
               ",a,b,weight\n0,1,2,0.5\n1,2,10,3\n",
               "\"src\",\"dst\",\"note\",\"weight\"\n\"1\",\"2\",\"a,\n\"\"b\",\"0.5\"\n2,10,,3\n",
               "src,dst,w\n1,2,0.5\nsrc,dst,w\n2,10,3\n", "1 2 {'weight': 0.5, 'x': 1}\n2 10 {'weight': 3}\n",
               "Source,Target,Type,Id,Weight\n1,2,Directed,0,0.5\n2,10,Directed,1,3\n");
  CAPTURE(text);
  CHECK(outcome(text, weighted()) == "3: 1>2:0.5 2>10:3");
}

TEST_CASE("ids keep their spelling and their order", "[io]") {
  CHECK(outcome("1 4294967297\n") == "2: 1>4294967297");
  CHECK(outcome("4000000000 1\n1 4000000000\n") == "2: 1>4000000000 4000000000>1");
  CHECK(outcome("10 9\n9 -3\n-3 99999999999999999999999\n") == "4: -3>99999999999999999999999 9>-3 10>9");
  CHECK(outcome("10 9\n9 NA\n") == "3: 10>9 9>NA");
  CHECK(outcome("010 009\n009 010\n") == "2: 009>010 010>009");
  CHECK(outcome("# Nodes: 9 Edges: 7\n1 2\n") == "2: 1>2");
  CHECK(graphOf("1 2\n" + std::string(3 << 20, 'x') + " 1\n").points == 3);
  CHECK(outcome("a#b c\n") == "2: a#b>c");
  CHECK(outcome("from,to\nNew York,\"Bonn, DE\"\n") == "2: New York>Bonn, DE");
  CHECK(outcome("# links\n%C3%89ire Cork\nCork Bray\n") == "3: %C3%89ire>Cork Cork>Bray");
  CHECK_THAT(outcome("Cork Bray\n%C3%89ire Cork\n"), Contains("g.txt:2: ") && Contains("comment"));
  CHECK_THAT(outcome("from,to\na,b\n#tag,b\n"), Contains("g.txt:3: ") && Contains("comment"));
  CHECK_THAT(outcome("007 7\n"), Contains("'007' and '7'"));
}

TEST_CASE("a number is the same id at any length, early or late in a file", "[io]") {
  const std::string id =
      GENERATE("0", "7", "1234567", "12345678", "123456789", "4294967295", "4294967296", "12345678901234567",
               "00", "012345678", "12345678x", "1234567:", "9/", "7\xc3\xa9");
  const std::string separator = GENERATE(" ", "\t", ",", " , ");
  const std::string line = id + separator + id + GENERATE("\n", "\r\n", " \n");
  std::string text;
  std::string expected = "1:";
  for (int i = 0; i < 40; ++i) {
    text += line;
    expected += " " + id + ">" + id;
  }
  CHECK(outcome(text, weighted(ScalarType::None, "edges")) == expected);
}

TEST_CASE("many names come out once each, in the order of their bytes", "[io]") {
  std::mt19937 random(2);
  std::set<std::string> names;
  std::string text = "source target\n";
  for (int i = 0; i < 200000; ++i) {
    const std::string path = random() % 2 == 0 ? "a/long/and/common/path/" : "\xc3\xa9";
    const std::string name =
        "https://" + path + std::to_string(random() % 9) + "/again/" + std::to_string(random() % 9000);
    text += *names.insert(name).first + (i % 2 == 0 ? " " : "\n");
  }
  const Topology graph = graphOf(text);
  std::vector<std::string> found;
  for (int32_t p = 0; p < graph.points; ++p) found.push_back(idOf(graph.ids.get(), p));
  CHECK(std::equal(found.begin(), found.end(), names.begin(), names.end()));
}

TEST_CASE("ids are found as users type them", "[io]") {
  for (const char* text : {"6 7\n", "3 7\n", "-1 7\n", "3 007\n"}) {
    const Topology graph = graphOf(text);
    for (const char* id : {"7", "07", "+7", " 7", "7.0"}) CHECK(graph.ids->find(id) == 1);
    for (const char* id : {"8", "", "x", "7.5", "4294967303"}) CHECK(graph.ids->find(id) == -1);
  }
  CHECK(graphOf("bob ann\n").ids->find("bob") == 1);
}

TEST_CASE("weights are exact or refused", "[io]") {
  const ReadOptions ints = weighted(ScalarType::Int);
  CHECK(outcome("1 2 4.0\n2 3 1e3\n3 4 -2\n", ints) == "4: 1>2:4 2>3:1000 3>4:-2");
  CHECK(outcome("1 2 9999999\n1 2 007\n", weighted(ScalarType::Float)) == "2: 1>2:9999999 1>2:7");
  CHECK(outcome("1 2 1\n1 2 0\n", weighted(ScalarType::Bool)) == "2: 1>2:1 1>2:0");
  CHECK_THAT(outcome("1 2 2\n", weighted(ScalarType::Bool)), Contains("out of range"));
  CHECK(outcome("1 2\n", ints) == "2: 1>2:1");
  CHECK(outcome("1 2 9007199254740993.0\n", weighted(ScalarType::Long)) == "2: 1>2:9007199254740993");
  CHECK(outcome("1 2 Infinity\n", weighted()) == "2: 1>2:inf");
  CHECK(outcome("1 2 junk\n2 3 0.5\n") == "3: 1>2 2>3");
  CHECK(outcome("1,2,3,0.25\n", ints) == "2: 1>2:3");
  CHECK(outcome("source,target,timestamp\n1,2,99\n", ints) == "2: 1>2:1");
  CHECK_THAT(outcome("1 2 1\n2 3 0.5\n", ints), Contains("g.txt:2: ") && Contains("whole number"));
  CHECK_THAT(outcome("1 2 3000000000\n", ints), Contains("out of range"));
  CHECK_THAT(outcome("1 2 -1\n", weighted(ScalarType::UInt)), Contains("out of range"));
  CHECK_THAT(outcome("1 2 1e60\n", weighted(ScalarType::Float)), Contains("out of range"));
  CHECK_THAT(outcome("1 2 nan\n", weighted()), Contains("NaN"));
  CHECK_THAT(outcome("1,2,\"1,234\"\n", weighted()), Contains("thousands"));
  CHECK_THAT(outcome("1;2;1\u00a0200\n", weighted()), Contains("thousands"));
  CHECK_THAT(outcome("1\t2\t\n2\t3\t4\n", weighted()), Contains("line 1 is an edge, give it a weight"));
  CHECK_THAT(outcome("1;2;0,5\n2;3;1.234\n", weighted()), Contains("thousands"));
}

TEST_CASE("an ambiguous table names the option that settles it", "[io]") {
  CHECK_THAT(outcome("cat,dog\nann,bob\n"), Contains("g.txt:1: ") && Contains("--columns"));
  CHECK(outcome("cat,dog\nann,bob\n", weighted(ScalarType::None, "", "1,2")) == "4: ann>bob cat>dog");
  CHECK(outcome("cat,dog\nann,bob\n", weighted(ScalarType::None, "", "DOG,cat")) == "2: bob>ann");
  CHECK(outcome("ann,bob\nbob,cy\n") == "3: ann>bob bob>cy");
  CHECK_THAT(outcome("from,to,x,y\n1,2,3,4\n", weighted()), Contains("--columns 1,2,3"));
  CHECK(outcome("from,to,x,y\n1,2,3,4\n", weighted(ScalarType::Int, "", "from,to,4")) == "2: 1>2:4");
  CHECK_THAT(outcome("from,distance\na,2\n"), Contains("--columns"));
  CHECK_THAT(outcome("1 2\n", weighted(ScalarType::Int, "", "1,3")), Contains("2 columns"));
  CHECK_THAT(outcome("1 2\n2 3\n3 4 5 6\n"), Contains("g.txt:3: ") && Contains("--format adjacency"));
  CHECK_THAT(outcome("4 3\n0 1\n1 2\n2 3\n"), Contains("g.txt:1: ") && Contains("--format edges"));
  CHECK(outcome("4 3\n0 1\n1 2\n2 3\n", weighted(ScalarType::None, "edges")) == "5: 0>1 1>2 2>3 4>3");
}

TEST_CASE("what is not a graph is named", "[io]") {
  CHECK_THAT(outcome(""), Contains("empty"));
  CHECK_THAT(outcome("# nothing\n"), Contains("no edges"));
  CHECK_THAT(outcome("<!DOCTYPE html>\n"), Contains("HTML"));
  CHECK_THAT(outcome("version https://git-lfs.github.com/spec/v1\n"), Contains("Git LFS"));
  CHECK_THAT(outcome(std::string("\xff\xfe"
                                 "1\0",
                                 4)),
             Contains("UTF-16"));
  CHECK_THAT(outcome("\x07\x01\x99 arbitrary"), Contains("no known graph format"));
  CHECK_THAT(outcome("1,2\n3,\"4\n"), Contains("g.txt:2: ") && Contains("quote"));
  CHECK_THAT(outcome("1,2\n#REF!,4\n"), Contains("g.txt:2: ") && Contains("spreadsheet"));
  CHECK_THAT(outcomeOf(Folder() / "absent"), Contains("absent: cannot open"));
  CHECK_THAT(outcome("1 2\n", weighted(ScalarType::None, "xyz")), Contains("unknown --format"));
}

TEST_CASE("direction comes from the options or from a Type column", "[io]") {
  ReadOptions options = weighted();
  options.undirected = true;
  const std::string text = "1 2 5\n2 1 5\n2 3 1\n3 2 2\n3 3 1\n";
  CHECK(outcome(text, options) == "3: 1-2:5 2-3:1 2-3:2 3-3:1");
  options.simple = true;
  CHECK(outcome(text, options) == "3: 1-2:5 2-3:1");
  CHECK(outcome("Source,Target,Type\n2,1,Undirected\n") == "2: 1-2");
  CHECK_THAT(outcome("Source,Target,Type\n2,1,Undirected\n1,3,Directed\n"), Contains("--undirected"));
}

TEST_CASE("users and items are different points", "[io]") {
  const std::string expected = "3: user:1>item:1:3.5 user:1>item:9:0";
  CHECK(outcome("userId,movieId,rating,timestamp\n1,1,3.5,7\n1,9,0,8\n", weighted()) == expected);
  CHECK(outcome("1::1::3.5::7\n1::9::0::8\n", weighted()) == expected);
  CHECK(outcome("1\t1\t3.5\t7\n1\t9\t0\t8\n", weighted(), "u.data") == expected);
  CHECK(outcome("user;isbn;rating\n7;034545104X;-1\n", weighted()) == "2: user:7>item:034545104X:-1");
  CHECK(graphOf("1::1::3\n").ids->find("item:1") == 1);
  CHECK_THAT(outcome("1::1::3\n1::1::4\n"), Contains("more than once"));

  ReadOptions ratings = weighted();
  ratings.ratings = true;
  CHECK(outcome("1 1 3.5\n1 9 0\n", ratings) == "3: 1>1:3.5 1>9:0");
  CHECK(outcome("%%MatrixMarket matrix coordinate real general\n2 2 1\n2 2 4\n", ratings) == "4: 2>2:4");
}

TEST_CASE("a double colon within ids is no separator", "[io]") {
  CHECK(outcome("std::a std::b\nns::x::c std::b\n") == "3: ns::x::c>std::b std::a>std::b");
  CHECK(outcome("fe80::1 fe80::2 5\n", weighted()) == "2: fe80::1>fe80::2:5");
  CHECK(outcome("from,to\n2001::1,2001::2\n2001::2,::1\n") == "3: 2001::1>2001::2 2001::2>::1");
  for (const char* text : {"1 :: 2 :: 3.5\n", "1::2::3.5::2020-01-01 12:00\n", "1::2::3,5\n"})
    CHECK(outcome(text, weighted()) == "2: user:1>item:2:3.5");
  CHECK(outcome("1::Toy Story::3\n", weighted(ScalarType::Int, "ratings")) == "2: user:1>item:Toy Story:3");
}

TEST_CASE("nor is a comma or a bar within the ids of a text with blanks", "[io]") {
  CHECK(outcome("0,0 0,1\n0,1 1,1\n") == "3: 0,0>0,1 0,1>1,1");
  CHECK(outcome("gi|12 gi|13 5\ngi|13 gi|14 2\n", weighted()) == "3: gi|12>gi|13:5 gi|13>gi|14:2");
  CHECK(outcome("1|Ann Lee|5\n2|Bo Wu|7\n", weighted()) == "4: 1>Ann Lee:5 2>Bo Wu:7");
}

TEST_CASE("a file of many chunks gives every edge, and the line of its first error", "[io]") {
  const std::string prefix = GENERATE("", "n");
  constexpr int lines = 150000;
  std::mt19937 random(1);
  std::string text = "source,target,note\r\n";
  std::vector<std::pair<std::string, std::string>> expected;
  for (int i = 0; i < lines; ++i) {
    // Names begin late, after chunks of numbers.
    const auto& edge = expected.emplace_back(
        (i > lines - 9 ? prefix : "") + std::to_string(random() % 900 * 3), std::to_string(random() % 90000));
    text += edge.first + "," + edge.second + ",\"two\r\nlines\"\r\n";
  }
  const Topology graph = graphOf(text);
  std::vector<std::pair<std::string, std::string>> found;
  bool ascending = true;
  for (int32_t p = 0; p < graph.points; ++p) {
    for (int64_t e = graph.out.offsets[p]; e < graph.out.offsets[p + 1]; ++e) {
      found.emplace_back(idOf(graph.ids.get(), p), idOf(graph.ids.get(), graph.out.ends[e]));
      ascending &= e == graph.out.offsets[p] || graph.out.ends[e - 1] <= graph.out.ends[e];
    }
  }
  std::sort(expected.begin(), expected.end());
  std::sort(found.begin(), found.end());
  CHECK(ascending);
  CHECK((found == expected));
  CHECK_THAT(outcome(text + "1\r\n" + text + "2\r\n"), Contains("g.txt:300002: "));
}

}  // namespace fal::rt::test
