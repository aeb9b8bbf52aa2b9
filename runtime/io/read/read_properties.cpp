#include "runtime/io/read/read_properties.h"

#include <algorithm>
#include <cstring>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/io/text/spelling.h"
#include "runtime/io/text/table_layout.h"

namespace fal::rt {
namespace {

struct Heading {
  Dialect dialect;
  Cells names;
  int64_t line = 0;
};

/// The first row that is no comment, cut by the first separator that it holds. Moves the file past it.
Heading readHeading(TextFile& file) {
  for (const char separator : {'\t', ';', ',', '|', Dialect::blanks}) {
    const Dialect dialect{separator, true};
    Tokenizer row(file.head(), dialect);
    try {
      if (!row.nextData("#%") || row.size() < 2) continue;
    } catch (const Error&) {
      continue;  // Its quotes do not suit this separator.
    }
    Heading header{dialect, row.texts(), row.line()};
    file.consume(row);
    return header;
  }
  file.input().fail("the first row must name the column of ids and those of the properties");
}

class Join {
 public:
  Join(TextFile& file, const Topology& graph, const std::vector<Column>& columns)
      : graph_(graph), columns_(columns), header_(readHeading(file)), seen_(graph.points) {
    idPlace_ = findColumn(header_.names, "id").value_or(0);
    for (const Column& column : columns) {
      const auto place = findColumn(header_.names, column.name);
      if (!place) file.fail(header_.line, "the header has no column " + shown(column.name));
      places_.push_back(*place);
    }
  }

  void read(TextFile& file) {
    file.forEachChunk(header_.dialect, TextFile::Order::Serial, [&](size_t /*chunk*/, Tokenizer& row) {
      while (row.next()) readRow(row);
    });
    if (stranger_ && std::find(seen_.begin(), seen_.end(), true) == seen_.end())
      file.input().fail("no id in the column " + shown(header_.names[idPlace_]) +
                        " is in the graph; the first is " + shown(*stranger_));
  }

 private:
  int32_t pointOf(std::string_view id) const {
    if (header_.dialect.separator != Dialect::blanks) id = withoutApostrophe(id);
    return graph_.ids ? graph_.ids->find(id) : -1;
  }

  void readRow(const Tokenizer& row) {
    const std::string_view id = idPlace_ < row.size() ? row[idPlace_].text : "";
    const int32_t point = pointOf(id);
    if (row.size() == 0 || (point < 0 && row.beginsWith("#%"))) return;
    if (row.size() > header_.names.size())
      throw Error("this line has " + std::to_string(row.size()) + " fields, but the header has " +
                  std::to_string(header_.names.size()) +
                  "; a field that holds the separator must be in double quotes");
    if (point < 0) {
      if (!stranger_) stranger_ = id;
      return;
    }
    if (seen_[point]) throw Error("the id " + shown(id) + " has a row already");
    seen_[point] = true;
    for (size_t i = 0; i < columns_.size(); ++i)
      if (places_[i] < row.size() && !row[places_[i]].text.empty())
        store(row[places_[i]].text, columns_[i], point);
  }

  void store(std::string_view text, const Column& column, int32_t point) const {
    void* to = const_cast<char*>(static_cast<const char*>(column.data)) + point * column.stride;
    const std::string word = lowerCase(text);
    if (column.type == ScalarType::Point) {
      const int32_t named = pointOf(text);
      if (named < 0 && word != "none") refuse(text, column, "is not a point of the graph");
      std::memcpy(to, &named, sizeof named);
      return;
    }
    if (column.type == ScalarType::Bool && (word == "true" || word == "false"))
      text = word == "true" ? "1" : "0";
    if (column.type == ScalarType::Edge && word == "none") text = "-1";
    try {
      parseWeight(text, column.type,
                  header_.dialect.separator == ';' ? DecimalMark::Either : DecimalMark::Point, to);
    } catch (const Error&) {
      refuse(text, column, looksNumeric(text) ? "does not suit the property's type" : "is not a number");
    }
  }

  [[noreturn]] static void refuse(std::string_view text, const Column& column, const char* cause) {
    throw Error(shown(text) + " in the column " + shown(column.name) + " " + cause);
  }

  const Topology& graph_;
  const std::vector<Column>& columns_;
  Heading header_;
  size_t idPlace_ = 0;
  /// Where the file has each of `columns_`.
  std::vector<size_t> places_;
  std::vector<bool> seen_;
  /// The first id that is not in the graph.
  std::optional<std::string> stranger_;
};

}  // namespace

void readProperties(const std::string& path, const Topology& graph, const std::vector<Column>& columns) {
  Input input(path);
  TextFile file(input);
  Join(file, graph, columns).read(file);
}

}  // namespace fal::rt
