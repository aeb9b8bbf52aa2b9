// Text formats that declare their sizes and then give an edge on each line: DIMACS, Falcon's and KONECT.
#include <algorithm>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/graph/transform.h"
#include "runtime/io/read/edge_collector.h"
#include "runtime/io/read/formats.h"

namespace fal::rt {
namespace {

constexpr std::string_view dimacsComments = "cC#%";

bool allNumbers(const Tokenizer& row) {
  for (size_t i = 0; i < row.size(); ++i) {
    if (!row[i].isNumber) return false;
  }
  return true;
}

void parseDimacsRows(Tokenizer& row, const IdRange& ids, bool undirected, EdgeSink& sink) {
  while (row.nextData(dimacsComments)) {
    const std::string_view kind = row[0].text;
    if (kind == "n") continue;
    if (kind != (undirected ? "e" : "a")) {
      throw Error(std::string("expected a line that begins with '") + (undirected ? "e" : "a") + "', found " +
                  shown(kind));
    }
    expectFields(row, undirected ? 3 : 4, 4, undirected ? "e u v" : "a u v weight");
    sink.edge(ids.indexOf(row[1]), ids.indexOf(row[2]));
    if (row.size() == 4) sink.weight(row[3].text);
  }
}

/// The words of KONECT's first line.
std::vector<std::string> konectWords(const Tokenizer& row) {
  std::vector<std::string> words;
  for (size_t i = 0; i < row.size(); ++i) {
    const std::string_view word = row[i].text.substr(i == 0 ? 1 : 0);
    if (!word.empty()) words.push_back(lowerCase(word));
  }
  return words;
}

}  // namespace

bool isDimacs(const TextFile& file) {
  Tokenizer rows(file.head(), {});
  return rows.nextData(dimacsComments) && rows.size() >= 4 && rows[0].text == "p" && !rows[1].isNumber &&
         plainInteger(rows[rows.size() - 1].text) && (plainInteger(rows[2].text) || rows[1].text == "aux");
}

Topology readDimacs(TextFile& file, const ReadOptions& options) {
  Tokenizer rows(file.head(), {});
  rows.nextData(dimacsComments);
  const SizeLine sizes(file, rows);
  if (!isDimacs(file)) sizes.fail("expected the DIMACS line 'p sp POINTS EDGES' or 'p edge POINTS EDGES'");
  const std::string problem = lowerCase(rows[1].text);
  if (problem == "aux")
    sizes.fail("this DIMACS file holds coordinates or queries; the graph is in the .gr file");
  const bool undirected = problem == "edge" || problem == "edges" || problem == "col";
  if (!undirected && problem != "sp" && problem != "max") {
    sizes.fail("the DIMACS problem " + shown(problem) + " is not read; 'sp', 'max', 'edge' and 'col' are");
  }
  const IdRange ids{1, sizes.points(2)};
  file.consume(rows);

  EdgeCollector edges(file.team(), options.weightType);
  edges.collect(file, {},
                [&](Tokenizer& row, EdgeSink& sink) { parseDimacsRows(row, ids, undirected, sink); });
  const int64_t lines = edges.edges();
  if (!undirected || lines < sizes.count(3)) sizes.expect(3, lines, "edges");
  edges.declarePoints(1, ids.count);
  if (!undirected) return edges.build(false);
  // Some files list each edge both ways, and their count is of either the lines or the edges.
  Team& team = file.team();
  team.expectsReverses = true;
  Topology graph = madeUndirected(edges.build(false), team);
  if (team.sum(countEdgesOnce(graph)) != sizes.count(3)) sizes.expect(3, lines, "edges");
  return graph;
}

bool isFalcon(const TextFile& file) {
  Tokenizer rows(file.head(), {});
  if (!rows.nextData("#%") || rows.size() != 2 || !allNumbers(rows) || rows[0].number == 0) return false;
  int triples = 0;
  for (; triples < 32 && rows.nextData("#%"); ++triples) {
    if (rows.size() != 3 || rows[2].text[0] == '#') return false;
  }
  return triples > 0;
}

Topology readFalcon(TextFile& file, const ReadOptions& options) {
  Tokenizer rows(file.head(), {});
  rows.nextData("#%");
  const SizeLine sizes(file, rows);
  const IdRange ids{0, sizes.points(0)};
  file.consume(rows);
  EdgeCollector edges(file.team(), options.weightType);
  const std::string advice =
      options.format.empty()
          ? "; if line " + std::to_string(rows.line()) +
                " is an edge, give it a weight like the others, or give --format adjacency or metis"
          : "";
  edges.collect(file, {}, [&](Tokenizer& row, EdgeSink& sink) {
    while (row.nextData("#%")) {
      try {
        expectFields(row, options.format.empty() ? 3 : 2, 3, "source target weight");
        sink.edge(ids.indexOf(row[0]), ids.indexOf(row[1]));
      } catch (const Error& error) {
        throw Error(error.what() + advice);
      }
      if (row.size() == 3) sink.weight(row[2].text);
    }
  });
  sizes.expect(1, edges.edges(), "edges", advice);
  edges.declarePoints(0, ids.count);
  return edges.build(false);
}

bool isKonect(const TextFile& file) {
  Tokenizer rows(file.head(), {});
  if (!rows.nextData("") || !rows.beginsWith("%")) return false;
  const auto words = konectWords(rows);
  return words.size() == 2 && (words[0] == "sym" || words[0] == "asym" || words[0] == "bip");
}

Topology readKonect(TextFile& file, const ReadOptions& options) {
  Tokenizer rows(file.head(), {});
  rows.nextData("");
  if (!isKonect(file)) file.fail(rows.line(), "expected KONECT's first line, such as '% sym unweighted'");
  const auto words = konectWords(rows);
  if (words[1] == "dynamic") file.fail(rows.line(), "this is a log of additions and removals, not one graph");
  const bool bipartite = words[0] == "bip";
  const bool weighted = words[1] != "unweighted" && words[1] != "positive";

  std::optional<SizeLine> sizes;
  const bool counted = rows.nextData("") && rows[0].text == "%" && rows.size() == 4 && rows[1].isNumber;
  if (counted) sizes.emplace(file, rows);
  const IdRange left{1, sizes ? sizes->points(2) : 0};
  const IdRange right{1, sizes ? sizes->points(3) : 0};
  EdgeCollector edges(file.team(), options.weightType, bipartite ? Sides{"left", "right"} : Sides{});
  edges.collect(file, {}, [&](Tokenizer& row, EdgeSink& sink) {
    while (row.nextData("%#")) {
      expectFields(row, weighted ? 3 : 2, 4, weighted ? "u v weight [time]" : "u v [count [time]]");
      if (counted) {
        sink.edge(left.indexOf(row[0]), right.indexOf(row[1]));
      } else {
        sink.edge(row[0], row[1]);
      }
      if (weighted) sink.weight(row[2].text);
    }
  });
  if (sizes) {
    sizes->expect(1, edges.edges(), "edges");
    edges.declarePoints(1, bipartite ? left.count : std::max(left.count, right.count),
                        bipartite ? right.count : 0);
  } else {
    edges.numberSeenPoints(file.input());
  }
  // A rating leads from its user to its item.
  return edges.build(words[0] != "asym" && !(bipartite && options.ratings));
}

}  // namespace fal::rt
