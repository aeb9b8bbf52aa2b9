#include "runtime/io/text/table_layout.h"

#include <algorithm>
#include <map>
#include <set>

#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace fal::rt {
namespace {

constexpr size_t sampleRows = 200;
constexpr size_t mostTitleRows = 10;

struct Row {
  Cells cells;
  size_t cellsWithEmpty = 0;
  int64_t line = 0;
  /// Where the next row begins.
  size_t bytesRead = 0;
  int64_t linesRead = 0;

  bool hasNumber(size_t i) const { return i < cells.size() && looksNumeric(cells[i]); }
  bool beginsWithNumbers() const { return hasNumber(0) && hasNumber(1); }
  bool allWords() const { return std::none_of(cells.begin(), cells.end(), looksNumeric); }
};

/// The first rows that are neither empty nor comments, as one separator would cut them.
struct Sample {
  Dialect dialect;
  std::vector<Row> rows;
  /// The commonest number of fields above 1, and how many rows have it.
  size_t width = 0;
  size_t regularRows = 0;
  size_t numericRows = 0;

  Sample(std::string_view head, char separator) : dialect{separator, true} {
    Tokenizer row(head, dialect);
    try {
      while (rows.size() < sampleRows && row.nextData("#%"))
        rows.push_back({row.texts(), row.cells(), row.line(), row.bytesRead(), row.linesRead()});
    } catch (const Error&) {
      // Quotes that do not suit this separator end the sample. If it is chosen even so, reading reports them.
      rows.push_back({{"", ""}, 0, row.line(), 0, 0});
    }
    std::map<size_t, size_t> widths;
    for (const Row& each : rows) {
      numericRows += each.beginsWithNumbers() ? 1 : 0;
      if (each.cells.size() < 2 || each.cellsWithEmpty < 2 || ++widths[each.cellsWithEmpty] < regularRows)
        continue;
      width = each.cellsWithEmpty;
      regularRows = widths[width];
    }
  }

  /// Whether most rows from `first` on have a number in this column.
  bool isNumeric(size_t column, size_t first) const {
    size_t numbers = 0;
    size_t filled = 0;
    for (size_t i = first; i < rows.size(); ++i) {
      numbers += rows[i].hasNumber(column) ? 1 : 0;
      filled += column < rows[i].cells.size() && !rows[i].cells[column].empty() ? 1 : 0;
    }
    return numbers * 2 > filled;
  }

  /// Whether a row's first two cells occur again below it, as ids do and the names of columns do not.
  bool recurs(size_t index) const {
    const Cells& own = rows[index].cells;
    for (size_t i = index + 1; i < rows.size(); ++i) {
      const Cells& other = rows[i].cells;
      if (other == own || std::min(own.size(), other.size()) < 2) continue;
      if (other[0] == own[0] || other[0] == own[1] || other[1] == own[0] || other[1] == own[1]) return true;
    }
    return false;
  }
};

/// Whether a text with blanks between its fields has its commas in a weight or a dictionary of attributes.
bool commasAreInLastField(const Sample& byBlanks) {
  return std::all_of(byBlanks.rows.begin(), byBlanks.rows.end(), [](const Row& row) {
    return row.cells.size() == 3 && (row.cells[0] + row.cells[1]).find_first_of(",;|") == std::string::npos &&
           (row.hasNumber(2) || startsWith(row.cells[2], "{"));
  });
}

/// Whether any `::` is part of an id, as in `std::map` or `fe80::1`: another separator cuts all rows alike,
/// and none begins as `user::item::rating` does.
bool colonsAreInIds(const Sample& other) {
  return other.regularRows == other.rows.size() &&
         std::none_of(other.rows.begin(), other.rows.end(), [](const Row& row) {
           const std::string& first = row.cells[0];
           const size_t last = first.rfind("::");
           return row.cells[1] == "::" || (last != first.find("::") && isDigit(first[last + 2]));
         });
}

/// Whether a mark is part of the ids of a text with blanks between its fields, as in `3,4 3,5` or `gi|12
/// gi|13`: it stands inside both ids of every row, and some id is a source and a target.
bool marksAreInIds(const Sample& byBlanks, char mark) {
  const auto isInside = [&](const std::string& id) {
    return id.find(mark) != std::string::npos && id.front() != mark && id.back() != mark;
  };
  std::set<std::string> sources;
  for (const Row& row : byBlanks.rows) {
    if (row.cells.size() < 2 || !isInside(row.cells[0]) || !isInside(row.cells[1])) return false;
    sources.insert(row.cells[0]);
  }
  return std::any_of(byBlanks.rows.begin(), byBlanks.rows.end(),
                     [&](const Row& row) { return sources.count(row.cells[1]) != 0; });
}

Sample chooseSeparator(const TextFile& file, const std::string& format) {
  const std::string_view head = file.head();
  if (format == "tsv") return {head, '\t'};
  Sample byBlanks(head, Dialect::blanks);
  std::optional<Sample> best;
  const auto isBetter = [&](const Sample& sample) {
    if (!best) return sample.regularRows > 0;
    // A header or a title may cut well with any separator, so one row proves nothing against regularity.
    if (sample.numericRows > best->numericRows && sample.numericRows * 2 >= best->regularRows) return true;
    return sample.numericRows >= best->numericRows && sample.regularRows > best->regularRows + 1;
  };
  for (const std::string_view separator : {"\t", ";", ",", "|", "::"}) {
    if (head.find(separator) == std::string_view::npos) continue;
    if (separator == "::" && format != "ratings" &&
        (colonsAreInIds(byBlanks) || (best && colonsAreInIds(*best))))
      continue;
    if (separator != "::" && format != "csv" && marksAreInIds(byBlanks, separator[0])) continue;
    Sample sample(head, separator[0]);
    const bool inMostRows = sample.regularRows * 2 >= sample.rows.size() || sample.numericRows > 0;
    if ((inMostRows || format == "csv" || endsWith(file.input().name(), ".csv")) && isBetter(sample)) {
      best = std::move(sample);
    }
  }
  if (!best || commasAreInLastField(byBlanks)) return byBlanks;
  if (format == "csv") return std::move(*best);
  // Tabs and spaces may be mixed further down a file of plain numbers.
  const auto sameNumbers = [](const Row& a, const Row& b) {
    return a.cells == b.cells && a.beginsWithNumbers();
  };
  const bool tabsAreBlanks =
      best->dialect.separator == '\t' &&
      (std::equal(best->rows.begin(), best->rows.end(), byBlanks.rows.begin(), byBlanks.rows.end(),
                  sameNumbers) ||
       (byBlanks.regularRows == byBlanks.rows.size() && best->regularRows < best->rows.size()));
  const bool moreNumbers = byBlanks.numericRows > best->numericRows && isBetter(byBlanks);
  return tabsAreBlanks || moreNumbers ? std::move(byBlanks) : std::move(*best);
}

Cells splitChoice(const std::string& option) {
  Tokenizer row(option, {',', true});
  if (!row.next()) return {};
  Cells choice = row.texts();
  if (choice.size() < 2 || choice.size() > 3) throw Error("--columns takes SRC,DST or SRC,DST,WEIGHT");
  return choice;
}

/// Where the data begin, and whether the row before them is a header.
struct Start {
  size_t data = 0;
  bool header = false;
};

class StartFinder {
 public:
  StartFinder(const TextFile& file, const Sample& sample, const ReadOptions& options, const Cells& choice)
      : file_(file), sample_(sample), rows_(sample.rows), options_(options), choice_(choice) {}

  Start find() const {
    if (const auto header = namedHeader()) return {*header + 1, true};
    size_t first = 0;
    while (first < std::min(mostTitleRows, rows_.size() - 1) && isTitle(first)) ++first;
    return isHeader(first) ? Start{first + 1, true} : Start{first, false};
  }

 private:
  bool blankSeparated() const { return sample_.dialect.separator == Dialect::blanks; }

  /// A row near the top with the names of `--columns`, or with names that are known.
  std::optional<size_t> namedHeader() const {
    for (size_t i = 0; i < std::min(mostTitleRows, rows_.size()) && !rows_[i].beginsWithNumbers(); ++i) {
      const Row& row = rows_[i];
      if (std::any_of(choice_.begin(), choice_.end(), [&](const std::string& name) {
            return !parseExactly<size_t>(name) && findColumn(row.cells, name);
          })) {
        return i;
      }
      if (!row.allWords() || (blankSeparated() && row.cells.size() > sample_.width)) continue;
      const Naming naming = namingOf(row.cells);
      if (naming == Naming::Sure && i == 0) return i;
      if (naming == Naming::None || sample_.recurs(i)) continue;
      if ((naming == Naming::Sure && !sample_.recurs(0)) || i == 0 || isTitle(i - 1)) return i;
    }
    return std::nullopt;
  }

  /// Words that do not have the shape of the table.
  bool isTitle(size_t index) const {
    const Row& row = rows_[index];
    if (row.hasNumber(0) || row.cells[0].empty()) return false;
    if (!blankSeparated() && row.cells.size() == 1) return true;
    const bool overNumbers = sample_.isNumeric(0, index + 1) && sample_.isNumeric(1, index + 1);
    return overNumbers && row.cellsWithEmpty != sample_.width && (blankSeparated() || !row.allWords());
  }

  bool isHeader(size_t index) const {
    const Row& row = rows_[index];
    if (!row.allWords() || index + 1 == rows_.size() || sample_.recurs(index)) return false;
    for (size_t i = 0; i < row.cells.size(); ++i) {
      const std::string word = lowerCase(row.cells[i]);
      if (word == "inf" || word == "infinity" || word == "nan") return false;
      if (sample_.isNumeric(i, index + 1)) return true;
    }
    const char separator = sample_.dialect.separator;
    const bool spreadsheet = separator == ',' || separator == ';' || endsWith(file_.input().name(), ".tsv");
    if (spreadsheet && choice_.empty() && options_.format != "edges") {
      file_.fail(row.line, "cannot tell whether " + shown(row.cells[0]) + " and " + shown(row.cells.back()) +
                               " are ids or the names of columns; give --columns 1,2 if they are ids, or the "
                               "names with --columns SRC,DST if this is a header");
    }
    return false;
  }

  const TextFile& file_;
  const Sample& sample_;
  const std::vector<Row>& rows_;
  const ReadOptions& options_;
  const Cells& choice_;
};

ColumnRoles findRoles(const Sample& sample, size_t data, const TableLayout& layout, const Cells& choice,
                      bool weightWanted) {
  ColumnRoles roles;
  if (!choice.empty()) {
    roles = rolesByOption(choice, layout.header, std::max(layout.cells, layout.header.size()));
  } else if (!layout.header.empty()) {
    std::vector<bool> numeric;
    for (size_t i = 0; i < layout.header.size(); ++i) numeric.push_back(sample.isNumeric(i, data));
    roles = rolesByName(layout.header, numeric, weightWanted);
  } else {
    for (size_t i = data; i < sample.rows.size(); ++i) {
      if (sample.rows[i].cells.size() > 2 && !startsWith(sample.rows[i].cells[2], "#")) roles.weight = 2;
    }
  }
  if (!weightWanted) roles.weight.reset();
  const auto type = findColumn(layout.header, "type");
  if (type && *type < layout.firstRow.size()) {
    const std::string value = lowerCase(layout.firstRow[*type]);
    if (value == "directed" || value == "undirected") roles.direction = type;
  }
  return roles;
}

DecimalMark findDecimalMark(const Sample& sample, std::optional<size_t> weight) {
  if (!weight) return DecimalMark::Point;
  const bool semicolons = sample.dialect.separator == ';';
  for (const Row& row : sample.rows) {
    if (!row.hasNumber(*weight)) continue;
    const std::string& text = row.cells[*weight];
    const size_t comma = text.find(',');
    if (comma != std::string::npos && (semicolons || text.size() != comma + 4)) return DecimalMark::Comma;
  }
  return semicolons ? DecimalMark::Either : DecimalMark::Point;
}

}  // namespace

TableLayout findLayout(TextFile& file, const ReadOptions& options) {
  const Cells choice = splitChoice(options.columns);
  const Sample sample = chooseSeparator(file, options.format);
  TableLayout layout;
  layout.dialect = sample.dialect;
  layout.hashComments = startsWith(trimmed(file.head()), "#");
  if (sample.rows.empty()) return layout;

  const Start start = StartFinder(file, sample, options, choice).find();
  if (start.header) layout.header = sample.rows[start.data - 1].cells;
  if (start.data < sample.rows.size()) {
    const Row& first = sample.rows[start.data];
    layout.firstRow = first.cells;
    layout.firstLine = first.line;
    layout.cells = first.cellsWithEmpty;
  }
  try {
    layout.columns = findRoles(sample, start.data, layout, choice, options.weightType != ScalarType::None);
  } catch (const Error& error) {
    file.fail(sample.rows[start.data - (start.header ? 1 : 0)].line, error.what());
  }
  layout.columns.ratings |=
      options.format == "ratings" || sample.dialect.separator == ':' || file.input().name() == "u.data";
  layout.columns.ratings &= options.format != "edges";
  layout.columns.ratings |= options.ratings;
  layout.decimalMark = findDecimalMark(sample, layout.columns.weight);
  layout.numericIds = sample.isNumeric(layout.columns.source, start.data);
  if (start.data > 0)
    file.consume(sample.rows[start.data - 1].bytesRead, sample.rows[start.data - 1].linesRead);
  return layout;
}

}  // namespace fal::rt
