// Edge lists, CSV, TSV and ratings: an edge on each row, between points that are known only by their ids.
#include <algorithm>
#include <atomic>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/graph/transform.h"
#include "runtime/io/read/edge_collector.h"
#include "runtime/io/read/formats.h"
#include "runtime/io/text/spelling.h"
#include "runtime/io/text/table_layout.h"

namespace fal::rt {
namespace {

bool isUrlEncoded(std::string_view id) {
  return id.size() >= 3 && id[0] == '%' &&
         id.substr(1, 2).find_first_not_of("0123456789ABCDEF") == std::string_view::npos;
}

bool isSpreadsheetError(std::string_view cell) {
  return cell == "#N/A" || (cell.size() > 4 && cell[1] != ' ' && (cell.back() == '!' || cell.back() == '?') &&
                            cell.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos);
}

/// The weight in a dictionary of NetworkX, such as `{'weight': 3}`.
std::string_view weightInDictionary(std::string_view dictionary) {
  constexpr std::string_view key = "'weight':";
  const size_t place = dictionary.find(key);
  if (place == std::string_view::npos) return "1";
  const std::string_view rest = dictionary.substr(place + key.size());
  return trimmed(rest.substr(0, rest.find_first_of(",}")));
}

class RowParser {
 public:
  explicit RowParser(const TableLayout& layout)
      : layout_(layout),
        columns_(layout.columns),
        blankSeparated_(layout.dialect.separator == Dialect::blanks),
        needed_(std::max({columns_.source, columns_.target, columns_.weight.value_or(0),
                          columns_.direction.value_or(0)}) +
                1) {
    const Cells& first = layout.header.empty() ? layout.firstRow : layout.header;
    width_ = first.size();
    for (size_t i = width_; blankSeparated_ && i-- > 2;) {
      if (startsWith(first[i], "#")) width_ = i;
    }
    if (width_ == 0) width_ = 2;
  }

  void parse(Tokenizer& row, EdgeSink& sink) {
    while (row.next()) {
      if (row.size() == 0 || (row.beginsWith("#%") && isComment(row, sink))) continue;
      if (row.size() != width_ || row.size() < needed_) checkShape(row);
      const Field& source = row[columns_.source];
      const Field& target = row[columns_.target];
      if ((source.isNumber && target.isNumber) ||
          (isPlain(source) && isPlain(target) && !isHeading(target))) {
        sink.edge(source, target);
      } else if (repeatsHeader(source, target)) {
        continue;
      } else {
        sink.edge(cleaned(source), cleaned(target));
      }
      if (columns_.weight) addWeight(row[*columns_.weight].text, sink);
      if (columns_.direction) checkDirection(row[*columns_.direction].text);
    }
  }

  bool undirected() const {
    return markedUndirected_ ||
           (columns_.direction && lowerCase(layout_.firstRow[*columns_.direction]) == "undirected");
  }
  bool hasLonePoints() const { return hasLonePoints_; }

 private:
  bool isComment(const Tokenizer& row, EdgeSink& sink) {
    const std::string_view first = row[0].text;
    if (first == undirectedMark) {
      markedUndirected_ = true;
      return true;
    }
    if (startsWith(first, pointMark)) {
      addLonePoint(row, sink);
      return true;
    }
    if (!blankSeparated_ && row.size() > 1 && isSpreadsheetError(first)) {
      throw Error("the spreadsheet error " + shown(first) + " stands in place of a value");
    }
    if (row.size() != width_ || first.size() == 1 || first[1] == ' ' || first[1] == first[0]) return true;
    if (isUrlEncoded(first) && (layout_.hashComments || !layout_.header.empty())) return false;
    const bool mayBeId = isUrlEncoded(first) || (!blankSeparated_ && !layout_.numericIds);
    if (!mayBeId || (!isUrlEncoded(first) && layout_.header.empty() && layout_.hashComments)) return true;
    throw Error(shown(first) +
                " may be an id or begin a comment; put it in double quotes if it is an id, or put a "
                "space after the '" +
                first[0] + "' if not");
  }

  void addLonePoint(const Tokenizer& row, EdgeSink& sink) {
    expectFields(row, 2, 2, "#falc:point ID");
    sink.point(cleaned(row[1]));
    hasLonePoints_ = true;
  }

  void checkShape(const Tokenizer& row) const {
    size_t size = row.size();
    if (blankSeparated_ && size > width_ && !row[width_].quoted && startsWith(row[width_].text, "#"))
      size = width_;
    const bool hasHeader = !layout_.header.empty();
    const bool fits =
        size == width_ || (!blankSeparated_ && (hasHeader ? size < width_ : row.cells() == layout_.cells));
    if (fits && size >= needed_) return;
    const std::string found = "this line has " + std::to_string(size) + (size == 1 ? " field" : " fields");
    if (fits) {
      const bool idsThere = size > std::max(columns_.source, columns_.target);
      throw Error(found + (idsThere ? ", so a value is missing from column " + std::to_string(needed_)
                                    : ", but an edge needs a source and a target"));
    }
    if (hasHeader) {
      throw Error(found + ", but the header has " + std::to_string(width_) +
                  "; a field that holds the separator must be in double quotes");
    }
    throw Error(found + ", but line " + std::to_string(layout_.firstLine) + " has " + std::to_string(width_) +
                "; if the file is not a list of edges, give --format adjacency, metis, mtx or falcon");
  }

  /// Whether `cleaned` surely leaves it as it is.
  static bool isPlain(const Field& id) {
    return !id.text.empty() && id.text[0] != byteOrderMark[0] && id.text[0] != '\'';
  }

  bool isHeading(const Field& target) const {
    return layout_.header.size() >= needed_ && target.text == layout_.header[columns_.target];
  }

  /// Files that were joined end to end have their header more than once.
  bool repeatsHeader(const Field& source, const Field& target) const {
    return isHeading(target) && cleaned(source).text == layout_.header[columns_.source];
  }

  Field cleaned(Field id) const {
    if (id.isNumber || id.text.empty()) return id;
    if (startsWith(id.text, byteOrderMark)) id.text.remove_prefix(byteOrderMark.size());
    if (!blankSeparated_) id.text = withoutApostrophe(id.text);
    return id;
  }

  void addWeight(std::string_view text, EdgeSink& sink) const {
    if (text.empty()) throw Error("the weight is missing");
    sink.weight(text[0] == '{' ? weightInDictionary(text) : text, layout_.decimalMark);
  }

  void checkDirection(std::string_view text) const {
    const std::string& first = layout_.firstRow[columns_.direction.value_or(0)];
    if (text == first || lowerCase(text) == lowerCase(first)) return;
    throw Error("this edge is " + shown(text) + ", but the first is " + shown(first) +
                "; give --undirected to read them all so");
  }

  const TableLayout& layout_;
  ColumnRoles columns_;
  bool blankSeparated_;
  size_t needed_;
  size_t width_ = 0;
  std::atomic<bool> markedUndirected_{false};
  std::atomic<bool> hasLonePoints_{false};
};

/// Refuses a first line `n m` or `n n m` if m lines follow whose ids just fit n, which chance hardly ever
/// brings about.
void refuseSizeLine(const TextFile& file, const TableLayout& layout, const EdgeCollector& edges) {
  const Cells& first = layout.firstRow;
  const int64_t following = edges.edges() - 1;
  if (!layout.header.empty() || following < 3 || first.size() > 3 ||
      (first.size() == 3 && first[0] != first[1]) || first.back() != std::to_string(following)) {
    return;
  }
  const auto points = parseExactly<uint32_t>(first[0]);
  if (!points) return;
  // The first line's own second number may be the only id above n.
  int64_t above = 0;
  const bool numbers = edges.forEachEdge(
      [&](uint32_t source, uint32_t target) { above += std::max(source, target) > *points ? 1 : 0; });
  const int64_t aboveInFirst = first.size() == 2 && following > *points ? 1 : 0;
  if (file.team().any(!numbers) || file.team().sum(above) > aboveInFirst) return;
  file.fail(layout.firstLine, "this line may be an edge, or the sizes of a graph of " + first[0] +
                                  " points and " + first.back() +
                                  " edges; give --format edges, or --format " +
                                  (first.size() == 3 ? "mtx" : "falcon (ids from 0)"));
}

void refuseRepeatedRatings(const TextFile& file, const Topology& graph) {
  for (int32_t user = 0; user < graph.leftPoints; ++user) {
    const int32_t* first = graph.out.ends.data() + graph.out.offsets[user];
    const int32_t* last = graph.out.ends.data() + graph.out.offsets[user + 1];
    const int32_t* item = std::adjacent_find(first, last);
    if (item == last) continue;
    file.input().fail(idOf(graph.ids.get(), user) + " rates " + idOf(graph.ids.get(), *item) +
                      " more than once; keep one rating, or give --simple to keep the lowest");
  }
}

std::string formatOf(const TableLayout& layout) {
  if (layout.columns.ratings) return "ratings";
  if (layout.dialect.separator == Dialect::blanks) return "edges";
  return layout.dialect.separator == '\t' ? "tsv" : "csv";
}

}  // namespace

GraphFile readEdgeList(TextFile& file, const ReadOptions& options) {
  TableLayout layout = findLayout(file, options);
  if (options.undirected) layout.columns.direction.reset();
  RowParser parser(layout);
  Team& team = file.team();
  EdgeCollector edges(team, options.weightType, layout.columns.ratings ? Sides{"user", "item"} : Sides{});
  edges.collect(file, layout.dialect, [&](Tokenizer& rows, EdgeSink& sink) { parser.parse(rows, sink); });
  if (edges.edges() == 0 && !team.any(parser.hasLonePoints()) && layout.header.empty()) {
    file.input().fail("the file has no edges, only comments");
  }
  if (options.format.empty() && options.columns.empty() && !options.ratings)
    refuseSizeLine(file, layout, edges);
  edges.numberSeenPoints(file.input());
  const bool undirected = team.any(parser.undirected());
  team.expectsReverses |= undirected;
  Topology graph = edges.build(false);
  if (layout.columns.ratings && !options.simple) refuseRepeatedRatings(file, graph);
  if (undirected) graph = madeUndirected(std::move(graph), team);
  return {std::move(graph), formatOf(layout)};
}

}  // namespace fal::rt
