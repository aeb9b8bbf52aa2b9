// Matrix Market: entry (i, j) is the edge from i to j.
#include <algorithm>
#include <atomic>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/io/read/edge_collector.h"
#include "runtime/io/read/formats.h"

namespace fal::rt {
namespace {

/// Moves to the banner, if it is among the opening comments, and gives the field after its first word.
std::optional<size_t> findBanner(Tokenizer& rows) {
  while (rows.nextData("") && rows.beginsWith("%#")) {
    const size_t word = rows[0].text.find_first_not_of('%') == std::string_view::npos ? 1 : 0;
    if (word >= rows.size()) continue;
    const std::string text = lowerCase(rows[word].text);
    const bool inProse = word == 1 && (rows.size() < 3 || lowerCase(rows[2].text) != "matrix");
    if (!inProse && text.substr(std::min(text.find_first_not_of('%'), text.size())) == "matrixmarket") {
      return word + 1;
    }
  }
  return std::nullopt;
}

class MatrixReader {
 public:
  MatrixReader(TextFile& file, const Banner& banner, const SizeLine& sizes, const ReadOptions& options)
      : file_(file),
        banner_(banner),
        sizes_(sizes),
        rows_{1, sizes.points(0)},
        columns_{1, sizes.points(1)},
        twoSided_(rows_.count != columns_.count || (options.ratings && banner.symmetry == Symmetry::General)),
        edges_(file.team(), options.weightType, twoSided_ ? Sides{"row", "col"} : Sides{}) {}

  Topology read() {
    if (twoSided_) {
      if (banner_.symmetry != Symmetry::General) sizes_.fail("a symmetric matrix must be square");
      if (const auto refusal = refusalOfSize(sizes_.count(0) + sizes_.count(1))) sizes_.fail(*refusal);
    }
    if (banner_.array) {
      readArray();
    } else {
      readCoordinates();
    }
    edges_.declarePoints(1, rows_.count, twoSided_ ? columns_.count : 0);
    return edges_.build(banner_.symmetry == Symmetry::Symmetric);
  }

 private:
  void addEntry(uint32_t i, uint32_t j, std::string_view value, EdgeSink& sink) const {
    sink.edge(i, j);
    if (!value.empty()) sink.weight(value);
    if (banner_.symmetry != Symmetry::Skew) return;
    if (i == j) throw Error("a skew-symmetric matrix has no entries on its diagonal");
    sink.edge(j, i);
    if (!value.empty()) sink.weight(value);
    sink.negateLastWeight();
  }

  void readCoordinates() {
    sizes_.count(2);
    std::atomic<bool> anyAbove{false};
    std::atomic<bool> anyBelow{false};
    const size_t least = banner_.pattern || !banner_.present ? 2 : 3;
    edges_.collect(file_, {}, [&](Tokenizer& row, EdgeSink& sink) {
      bool above = false;
      bool below = false;
      while (row.nextData("%#")) {
        expectFields(row, least, 3, banner_.pattern ? "row column" : "row column value");
        const uint32_t i = rows_.indexOf(row[0]);
        const uint32_t j = columns_.indexOf(row[1]);
        above |= i < j;
        below |= i > j;
        if (banner_.pattern && row.size() == 3 && row[2].text != "1") {
          throw Error(
              "the banner says 'pattern', but this entry has a value; write 'real' there if it counts");
        }
        addEntry(i, j, row.size() == 3 ? row[2].text : std::string_view(), sink);
      }
      if (above) anyAbove = true;
      if (below) anyBelow = true;
    });
    sizes_.expect(2, edges_.edges() / edgesPerEntry(), "entries");
    if (banner_.symmetry != Symmetry::General && file_.team().any(anyAbove) && file_.team().any(anyBelow))
      refuseMirroredEntries();
  }

  int edgesPerEntry() const { return banner_.symmetry == Symmetry::Skew ? 2 : 1; }

  void refuseMirroredEntries() const {
    // An entry and its mirror image meet on one rank.
    Team& team = file_.team();
    std::vector<Message> byRank(team.size());
    int64_t seen = 0;
    edges_.forEachEdge([&](uint32_t i, uint32_t j) {
      if (seen++ % edgesPerEntry() != 0) return;
      const uint64_t low = std::min(i, j);
      byRank[low * byRank.size() / rows_.count].put(low << 32 | std::max(i, j) << 1 | (i < j ? 1U : 0U));
    });
    std::vector<uint64_t> entries;
    for (Message& message : team.allToAll(std::move(byRank))) {
      while (!message.atEnd()) entries.push_back(message.take<uint64_t>());
      message = {};
    }
    std::sort(entries.begin(), entries.end());
    const auto twice = std::adjacent_find(entries.begin(), entries.end(),
                                          [](uint64_t a, uint64_t b) { return (a ^ b) == 1; });
    if (twice == entries.end()) return;
    const std::string i = std::to_string((*twice >> 32) + 1);
    const std::string j = std::to_string((static_cast<uint32_t>(*twice) >> 1) + 1);
    sizes_.fail("the banner says that one triangle is stored, but both (" + i + ", " + j + ") and (" + j +
                ", " + i + ") are; write 'general' in the banner if the file holds the whole matrix");
  }

  int64_t firstRowOf(int64_t column) const {
    return banner_.symmetry == Symmetry::General ? 0 : column + edgesPerEntry() - 1;
  }

  /// The row and the column of an array's value; past its end, the column is the number of columns.
  std::pair<int64_t, int64_t> placeOf(int64_t value) const {
    const auto valuesBefore = [&](int64_t j) {
      return j * rows_.count - j * (firstRowOf(0) + firstRowOf(j - 1)) / 2;
    };
    int64_t column = 0;
    for (int64_t step = int64_t{1} << 30; step > 0; step /= 2) {
      if (column + step <= columns_.count && valuesBefore(column + step) <= value) column += step;
    }
    return {firstRowOf(column) + value - valuesBefore(column), column};
  }

  /// Values come column by column, and a zero is no edge.
  void readArray() {
    const auto parse = [&](Tokenizer& row, EdgeSink& sink, int64_t before) {
      auto [i, j] = placeOf(before);
      while (row.nextData("%#")) {
        for (size_t k = 0; k < row.size(); ++k) {
          if (j >= columns_.count || i >= rows_.count)
            throw Error("there are more values than the size of the matrix allows");
          double value = 0;
          parseWeight(row[k].text, ScalarType::Double, DecimalMark::Point, &value);
          if (value != 0) addEntry(static_cast<uint32_t>(i), static_cast<uint32_t>(j), row[k].text, sink);
          if (++i == rows_.count) i = firstRowOf(++j);
        }
      }
    };
    const int64_t column = placeOf(edges_.collectCounted(file_, countArrayValues, parse)).second;
    if (column < columns_.count) {
      sizes_.fail("the values end in column " + std::to_string(column + 1) + ", before the matrix is full");
    }
  }

  TextFile& file_;
  Banner banner_;
  const SizeLine& sizes_;
  IdRange rows_;
  IdRange columns_;
  bool twoSided_;
  EdgeCollector edges_;
};

}  // namespace

Banner readBanner(const TextFile& file) {
  Tokenizer rows(file.head(), {});
  const auto first = findBanner(rows);
  Banner banner;
  banner.present = first.has_value();
  for (size_t i = first.value_or(rows.size()); i < rows.size(); ++i) {
    const std::string word = lowerCase(rows[i].text);
    if (word == "array") {
      banner.array = true;
    } else if (word == "pattern") {
      banner.pattern = true;
    } else if (word == "symmetric" || word == "hermitian") {
      banner.symmetry = Symmetry::Symmetric;
    } else if (word == "skew-symmetric") {
      banner.symmetry = Symmetry::Skew;
    } else if (word == "complex") {
      file.fail(rows.line(), "the matrix is complex, and weights cannot be");
    } else if (word != "matrix" && word != "coordinate" && word != "real" && word != "double" &&
               word != "integer" && word != "unsigned-integer" && word != "general") {
      file.fail(rows.line(), "unknown word " + shown(word) + " in the Matrix Market banner");
    }
  }
  return banner;
}

int64_t countArrayValues(std::string_view text) {
  Tokenizer rows(text, {});
  int64_t count = 0;
  while (rows.nextData("%#")) count += static_cast<int64_t>(rows.size());
  return count;
}

bool isMatrixMarket(const TextFile& file) {
  Tokenizer rows(file.head(), {});
  return findBanner(rows).has_value();
}

Topology readMatrixMarket(TextFile& file, const ReadOptions& options) {
  const Banner banner = readBanner(file);
  Tokenizer rows(file.head(), {});
  if (!rows.nextData("%#")) file.fail(rows.line(), "the file ends before the line with the matrix's size");
  const SizeLine sizes(file, rows);
  if (!banner.present && options.format.empty()) {
    sizes.fail(
        "there is no %%MatrixMarket banner, so this line may be a size or an edge; give --format mtx (with "
        "--undirected if one triangle is stored) or --format edges");
  }
  file.consume(rows);
  return MatrixReader(file, banner, sizes, options).read();
}

}  // namespace fal::rt
