// Formats that list the points: adjacency lists, METIS and Graphalytics.
#include <algorithm>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/graph/transform.h"
#include "runtime/io/read/edge_collector.h"
#include "runtime/io/read/formats.h"

namespace fal::rt {
namespace {

/// What the header `n m [fmt [ncon]]` says about the lines that follow.
struct MetisLines {
  /// Sizes and weights of the point, which come before its neighbours.
  size_t leading = 0;
  /// 2 if each neighbour has a weight.
  size_t step = 1;
};

std::optional<MetisLines> parseMetisHeader(const Tokenizer& row) {
  if (row.size() < 2 || row.size() > 4 || !row[0].isNumber || !plainInteger(row[1].text)) return std::nullopt;
  const std::string_view flags = row.size() > 2 ? row[2].text : "0";
  if (flags.size() > 3 || flags.find_first_not_of("01") != std::string_view::npos) return std::nullopt;
  if (row.size() > 3 && !row[3].isNumber) return std::nullopt;
  const auto flag = [&](size_t fromRight) -> size_t {
    return fromRight < flags.size() && flags[flags.size() - 1 - fromRight] == '1' ? 1 : 0;
  };
  const size_t pointWeights = row.size() > 3 ? row[3].number : 1;
  return MetisLines{flag(2) + flag(1) * pointWeights, 1 + flag(0)};
}

int64_t countMetisLines(std::string_view text) {
  Tokenizer rows(text, {});
  int64_t count = 0;
  while (const auto line = rows.skipLine()) count += startsWith(*line, "%") ? 0 : 1;
  return count;
}

bool hasMetisName(const std::string& name) {
  return endsWith(name, ".graph") || endsWith(name, ".mgraph") || endsWith(name, ".metis") ||
         endsWith(name, ".chaco");
}

/// The value of the key that ends so in a Java properties file, or nothing.
std::optional<std::string> property(std::string_view text, std::string_view keyEnd) {
  Tokenizer rows(text, {'=', false});
  while (rows.nextData("#!")) {
    if (rows.size() == 2 && endsWith(rows[0].text, keyEnd)) return lowerCase(rows[1].text);
  }
  return std::nullopt;
}

void expectCount(Input* properties, const char* key, int64_t found) {
  if (properties == nullptr) return;
  const auto declared = property(properties->peek(0), std::string(".meta.") + key);
  if (!declared || parseInteger<int64_t>(*declared) == found) return;
  properties->fail("this declares " + *declared + " " + key + ", but the graph has " + std::to_string(found));
}

void collectGraphalyticsEdges(Input& input, EdgeCollector& edges) {
  if (trimmed(input.peek(64)).empty() && input.peek(64).size() < 64) return;
  TextFile file(input);
  Tokenizer first(file.head(), {});
  const size_t width = first.nextData("#") ? std::max<size_t>(first.size(), 2) : 2;
  edges.collect(file, {}, [&](Tokenizer& row, EdgeSink& sink) {
    while (row.nextData("#")) {
      expectFields(row, width, width, width > 2 ? "source target weight" : "source target");
      sink.edge(row[0], row[1]);
      if (width > 2) sink.weight(row[2].text);
    }
  });
}

}  // namespace

Topology readAdjacencyList(TextFile& file, const ReadOptions& options) {
  EdgeCollector edges(file.team(), options.weightType);
  edges.collect(file, {}, [&](Tokenizer& row, EdgeSink& sink) {
    while (row.nextData("#%")) {
      Field point = row[0];
      if (endsWith(point.text, ":")) point.text.remove_suffix(1);
      if (row.size() == 1) sink.point(point);
      for (size_t i = 1; i < row.size(); ++i) sink.edge(point, row[i]);
    }
  });
  edges.numberSeenPoints(file.input());
  return edges.build(false);
}

bool isMetis(const TextFile& file) {
  Tokenizer rows(file.head(), {});
  if (!rows.nextData("%")) return false;
  const auto lines = parseMetisHeader(rows);
  if (!lines) return false;
  const size_t headerWidth = rows.size();
  const int64_t points = rows[0].number;
  const int64_t edges = parseInteger<int64_t>(rows[1].text).value_or(0);
  int64_t seen = 0;
  int64_t neighbours = 0;
  bool ragged = false;
  bool fits = true;
  while (rows.next()) {
    if (rows.beginsWith("%") || (rows.size() == 0 && seen >= points)) continue;
    ++seen;
    ragged |= rows.size() > 0 && rows.size() != headerWidth;
    for (size_t i = lines->leading; i < rows.size(); i += lines->step, ++neighbours) {
      fits &= rows[i].isNumber && rows[i].number >= 1 && rows[i].number <= points;
    }
  }
  const bool named = hasMetisName(file.input().name());
  if (named && ragged) return true;
  if (file.headIsAll()) return (named || ragged) && fits && seen == points && neighbours / 2 == edges;
  return (named || (ragged && !isFalcon(file))) && fits && seen < points;
}

Topology readMetis(TextFile& file, const ReadOptions& options) {
  Tokenizer rows(file.head(), {});
  rows.nextData("%");
  const SizeLine sizes(file, rows);
  const IdRange ids{1, sizes.points(0)};
  const auto header = parseMetisHeader(rows);
  if (!header) sizes.fail("expected the METIS header 'points edges [fmt [ncon]]'");
  const MetisLines lines = *header;
  file.consume(rows);

  EdgeCollector edges(file.team(), options.weightType);
  const auto parse = [&](Tokenizer& row, EdgeSink& sink, int64_t linesBefore) {
    for (int64_t point = linesBefore; row.next();) {
      if (row.beginsWith("%") || (point >= ids.count && row.size() == 0)) continue;
      if (point >= ids.count) {
        throw Error("there are more lines than the " + std::to_string(ids.count) +
                    " points of the METIS header");
      }
      if (row.size() < lines.leading || (row.size() - lines.leading) % lines.step != 0) {
        throw Error("a weight that the METIS header promises is missing");
      }
      for (size_t i = lines.leading; i < row.size(); i += lines.step) {
        sink.edge(static_cast<uint32_t>(point), ids.indexOf(row[i]));
        if (lines.step == 2) sink.weight(row[i + 1].text);
      }
      ++point;
    }
  };
  const int64_t found = edges.collectCounted(file, countMetisLines, parse);
  const std::string advice = "; if this is not METIS, give --format edges or --format adjacency";
  sizes.expect(0, std::min<int64_t>(found, ids.count), "points", advice);
  const int64_t listed = edges.edges();
  sizes.expect(1, listed / 2, "edges", advice);
  edges.declarePoints(1, ids.count);
  Topology graph = madeUndirected(edges.build(false));
  if (graph.edges() != listed)
    sizes.fail("an edge is not listed alike on the lines of both its ends" + advice);
  return graph;
}

std::optional<Topology> readGraphalytics(Input& input, const ReadOptions& options) {
  std::vector<std::unique_ptr<Input>> opened;
  const auto part = [&](const std::string& extension) {
    if (endsWith(input.name(), extension)) return &input;
    Input* sibling = opened.emplace_back(input.sibling(extension)).get();
    if (sibling != nullptr && options.noteFile) options.noteFile(sibling->label());
    return sibling;
  };
  Input* vertices = part(".v");
  Input* arcs = part(".e");
  Input* properties = part(".properties");
  if (arcs == nullptr)
    input.fail("the edges of a Graphalytics graph are in an .e file, and none is beside this");
  if (vertices == nullptr && properties == nullptr) return std::nullopt;

  bool undirected = false;
  if (properties != nullptr) {
    const std::string directed = property(properties->peek(size_t{1} << 16), ".directed").value_or("true");
    if (directed != "true" && directed != "false") properties->fail("'directed' must be true or false");
    undirected = directed == "false";
  }
  Team alone;
  EdgeCollector edges(alone, options.weightType);
  if (vertices != nullptr) {
    TextFile file(*vertices);
    edges.collect(file, {}, [](Tokenizer& row, EdgeSink& sink) {
      while (row.nextData("#")) sink.point(row[0]);
    });
  }
  collectGraphalyticsEdges(*arcs, edges);
  expectCount(properties, "edges", edges.edges());
  edges.numberSeenPoints(*arcs);
  const int32_t unlisted = vertices != nullptr ? edges.firstUnlistedPoint() : -1;
  Topology graph = edges.build(undirected);
  if (unlisted >= 0) {
    arcs->fail("an edge names the id " + shown(idOf(graph.ids.get(), unlisted)) + ", which is not in " +
               vertices->label());
  }
  expectCount(properties, "vertices", graph.points);
  return graph;
}

}  // namespace fal::rt
