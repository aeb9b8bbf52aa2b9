#include "runtime/program/command_line.h"

#include <catch2/catch.hpp>
#include <cmath>
#include <iostream>
#include <sstream>

namespace fal::rt {
namespace {

using Catch::Contains;
using Kind = Parameter::Kind;
using Words = std::vector<std::string>;

std::optional<CommandLine> parse(const Interface& interface, Words words) {
  words.insert(words.begin(), "program");
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  return parseCommandLine(interface, static_cast<int>(argv.size()), argv.data());
}

Interface withParameter(const char* name, ScalarType type, const char* fallback = "0") {
  return {"program", "", true, {{name, Kind::Scalar, type, "", fallback}}};
}

Argument valueOf(ScalarType type, const std::string& text) {
  return parse(withParameter("x", type), {"--x", text})->arguments[0];
}

const Interface search = {"search",
                          "Searches a graph.",
                          true,
                          {{"g", Kind::File, ScalarType::None, "the graph", nullptr},
                           {"source", Kind::Scalar, ScalarType::Point, "where to start", nullptr},
                           {"max_depth", Kind::Scalar, ScalarType::Int, "how far to go", "20"}}};
const Interface classic = {"classic", "", false, {}};

TEST_CASE("a typed main takes files by position and the rest by name", "[command line]") {
  const CommandLine line = *parse(search, {"--max-depth=3", "a graph.txt", "--source", "007"});
  CHECK(line.arguments == std::vector<Argument>{"a graph.txt", "007", int64_t{3}});
  CHECK(parse(search, {"-", "--source", "-4"})->arguments == std::vector<Argument>{"-", "-4", {}});
}

TEST_CASE("a bad command line is one error", "[command line]") {
  CHECK_THROWS_WITH(parse(search, {"g.txt"}), Contains("--source is required"));
  CHECK_THROWS_WITH(parse(search, {"--source", "1"}), Contains("G is required"));
  CHECK_THROWS_WITH(parse(search, {"g.txt", "--sorce", "1"}), Contains("unexpected argument '--sorce'"));
  CHECK_THROWS_WITH(parse(search, {"g.txt", "h.txt", "--source", "1"}), Contains("'h.txt'"));
  CHECK_THROWS_WITH(parse(search, {"g.txt", "--source"}), Contains("--source"));
  CHECK_THROWS_WITH(parse(classic, {"--threads", "0"}), Contains("--threads takes a whole number from 1"));
  CHECK_THROWS_WITH(parse(classic, {"--output"}), Contains("--output"));
  CHECK_THROWS_WITH(parse(classic, {"--repeat", "2"}), Contains("typed main"));
}

TEST_CASE("numbers are read in their parameter's type", "[command line]") {
  CHECK(valueOf(ScalarType::Int, "-2147483648") == Argument{int64_t{INT32_MIN}});
  CHECK(valueOf(ScalarType::Int, "+010") == Argument{int64_t{10}});
  CHECK(valueOf(ScalarType::Int, "inf") == Argument{int64_t{INT32_MAX}});
  CHECK(valueOf(ScalarType::ULong, "18446744073709551615") == Argument{UINT64_MAX});
  CHECK(valueOf(ScalarType::Double, "-1e-3") == Argument{-1e-3});
  CHECK(valueOf(ScalarType::Double, "-inf") == Argument{-HUGE_VAL});
  CHECK(valueOf(ScalarType::Float, "0.1") == Argument{double{0.1F}});
}

TEST_CASE("a value outside its type is refused", "[command line]") {
  const auto [type, text] = GENERATE(table<ScalarType, std::string>({{ScalarType::Int, "2147483648"},
                                                                     {ScalarType::Int, "1.5"},
                                                                     {ScalarType::Int, "+-1"},
                                                                     {ScalarType::Char, "128"},
                                                                     {ScalarType::UInt, "-1"},
                                                                     {ScalarType::ULong, "-inf"},
                                                                     {ScalarType::Float, "1e39"},
                                                                     {ScalarType::Double, "nan"},
                                                                     {ScalarType::Double, "1x"}}));
  const auto read = [type = type, text = text] { return valueOf(type, text); };
  const std::string quoted = "'" + text + "'";
  CHECK_THROWS_WITH(read(), Contains("--x takes") && Contains(quoted));
}

TEST_CASE("a bool is a switch with a negative form", "[command line]") {
  const Interface program = withParameter("by_weight", ScalarType::Bool, "true");
  CHECK(parse(program, {})->arguments[0] == Argument{});
  CHECK(parse(program, {"--by-weight"})->arguments[0] == Argument{int64_t{1}});
  CHECK(parse(program, {"--by-weight", "--by-weight", "--no-by-weight"})->arguments[0] ==
        Argument{int64_t{0}});
  CHECK(parse(withParameter("quiet", ScalarType::Bool, nullptr), {})->arguments[0] == Argument{int64_t{0}});
}

TEST_CASE("a parameter wins over the shared option of its name", "[command line]") {
  const CommandLine line =
      *parse(withParameter("repeat", ScalarType::Int), {"--repeat", "-3", "--threads", "2"});
  CHECK(line.arguments[0] == Argument{int64_t{-3}});
  CHECK(line.options.repeat == 1);
  CHECK(line.options.devices.threads == 2);
  CHECK(parse(withParameter("help", ScalarType::Int), {"--help", "4"})->arguments[0] == Argument{int64_t{4}});
}

TEST_CASE("a classic main keeps all but the shared options, in order", "[command line]") {
  const CommandLine line = *parse(classic, {"-t", "4", "--undirected", "g.txt", "--device", "cpu", "--own",
                                            "", "--partitions=2", "-h", "--shuffle-slots", "--", "--simple"});
  CHECK(line.words == Words{"program", "-t", "4", "g.txt", "--own", "", "-h", "--", "--simple"});
  CHECK(line.options.device == "cpu");
  CHECK(line.options.partitions.count == 2);
  CHECK(line.options.undirected);
  CHECK(line.options.partitions.shuffleSlots);
  CHECK_FALSE(line.options.simple);
}

TEST_CASE("the help shows the doc comments and needs no other argument", "[command line]") {
  std::ostringstream help;
  std::streambuf* standardOutput = std::cout.rdbuf(help.rdbuf());
  const bool runs = parse(search, {"--help"}).has_value();
  std::cout.rdbuf(standardOutput);
  CHECK_FALSE(runs);
  CHECK_THAT(help.str(), Contains("Searches a graph.") && Contains("--max-depth") && Contains("20") &&
                             Contains("where to start") && Contains("--device"));
}

}  // namespace
}  // namespace fal::rt
