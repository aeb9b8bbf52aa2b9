#include "runtime/io/write/output.h"

#include "runtime/io/text/cell_writer.h"
#include "runtime/io/write/writers.h"

namespace fal::rt {
namespace {

std::string headerOf(const Table& table, const CellWriter& cells) {
  std::string text = table.ofPoints ? "id" : "";
  for (const Column& column : table.columns) {
    if (!text.empty()) text += cells.separator;
    cells.name(column.name.empty() ? "value" : column.name, text);
  }
  return text + '\n';
}

void appendRow(const Table& table, const CellWriter& cells, int64_t row, std::string& text) {
  const int64_t index = table.indexOf(row);
  if (table.ofPoints) cells.point(static_cast<int32_t>(index), text);
  bool first = !table.ofPoints;
  for (const Column& column : table.columns) {
    if (!first) text += cells.separator;
    first = false;
    if (index < 0) {
      text += "none";
    } else {
      cells.value(column.type, table.cell(column, row), text);
    }
  }
  text += '\n';
}

}  // namespace

bool Output::holdsOneThing() const { return to_.extension() == ".npy" || isGraphFormat(to_.extension()); }

void Output::claim() {
  if (holdsOneThing() && used_)
    to_.fail("a " + to_.extension() +
             " file holds one result, and the program outputs more; write .txt or .csv");
  used_ = true;
}

void Output::write(const Table& table) {
  claim();
  const CellWriter cells = CellWriter::forExtension(to_.extension(), table.ids);
  if (to_.extension() == ".npy") {
    writeNumpyArray(to_, table);
  } else if (to_.extension() == ".mtx" || to_.extension() == ".mm") {
    writeMatrixMarketArray(to_, table);
  } else if (isGraphFormat(to_.extension())) {
    to_.fail("a " + to_.extension() +
             " file holds a graph, and the program outputs a table; write .txt or .csv");
  } else if (table.matrix && !cells.forSpreadsheet()) {
    writeMatrixMarketArray(to_, table);
  } else {
    const std::string header = cells.forSpreadsheet() && !table.matrix ? headerOf(table, cells) : "";
    if (header != lastHeader_) to_.write(header);
    lastHeader_ = header;
    to_.writeItems(table.rows, [&](int64_t begin, int64_t end, std::string& text) {
      for (int64_t row = begin; row < end; ++row) appendRow(table, cells, row, text);
    });
  }
}

void Output::write(const Topology& graph) {
  claim();
  lastHeader_.clear();
  if (holdsOneThing()) {
    writeGraph(to_, graph);
  } else {
    writeEdgeTable(to_, graph);
  }
}

void Output::write(std::string_view text) {
  // A matrix that is printed is Matrix Market already, so that format can take text.
  if (holdsOneThing() && to_.extension() != ".mtx") {
    to_.fail("a " + to_.extension() + " file cannot hold text; write .txt or .csv");
  }
  used_ = true;
  to_.write(text);
}

std::string Output::progress() const { return (used_ ? "+" : "-") + lastHeader_; }

void Output::setProgress(const std::string& progress) {
  used_ = progress[0] == '+';
  lastHeader_ = progress.substr(1);
}

}  // namespace fal::rt
