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
      cells.value(column.type, cellAt(table, column, row), text);
    }
  }
  text += '\n';
}

}  // namespace

struct Output::Implementation {
  explicit Implementation(const std::string& path) : to(path) {}

  bool holdsOneThing() const { return to.extension() == ".npy" || isGraphFormat(to.extension()); }

  /// Is called before each table or graph.
  void claim() {
    if (holdsOneThing() && used) {
      to.fail("a " + to.extension() +
              " file holds one result, and the program outputs more; write .txt or .csv");
    }
    used = true;
  }

  Destination to;
  bool used = false;
  /// Tables of one shape that follow each other share their header.
  std::string lastHeader;
};

Output::Output(const std::string& path) : implementation_(std::make_unique<Implementation>(path)) {}
Output::~Output() = default;

void Output::write(const Table& table) {
  Destination& to = implementation_->to;
  implementation_->claim();
  const CellWriter cells = CellWriter::forExtension(to.extension(), table.ids);
  if (to.extension() == ".npy") {
    writeNumpyArray(to, table);
  } else if (to.extension() == ".mtx" || to.extension() == ".mm") {
    writeMatrixMarketArray(to, table);
  } else if (isGraphFormat(to.extension())) {
    to.fail("a " + to.extension() +
            " file holds a graph, and the program outputs a table; write .txt or .csv");
  } else if (table.matrix && !cells.forSpreadsheet()) {
    writeMatrixMarketArray(to, table);
  } else {
    const std::string header = cells.forSpreadsheet() && !table.matrix ? headerOf(table, cells) : "";
    if (header != implementation_->lastHeader) to.write(header);
    implementation_->lastHeader = header;
    to.writeItems(table.rows, [&](int64_t begin, int64_t end, std::string& text) {
      for (int64_t row = begin; row < end; ++row) appendRow(table, cells, row, text);
    });
  }
}

void Output::write(const Topology& graph) {
  implementation_->claim();
  implementation_->lastHeader.clear();
  if (implementation_->holdsOneThing()) {
    writeGraph(implementation_->to, graph);
  } else {
    writeEdgeTable(implementation_->to, graph);
  }
}

void Output::write(std::string_view text) {
  Destination& to = implementation_->to;
  // A matrix that is printed is Matrix Market already, so that format can take text.
  if (implementation_->holdsOneThing() && to.extension() != ".mtx") {
    to.fail("a " + to.extension() + " file cannot hold text; write .txt or .csv");
  }
  implementation_->used = true;
  to.write(text);
}

void Output::copyTo(std::function<void(std::string_view)> copy) {
  implementation_->to.copy = std::move(copy);
}

void Output::repeat(std::string_view bytes) { implementation_->to.write(bytes); }

std::string Output::progress() const {
  return (implementation_->used ? "+" : "-") + implementation_->lastHeader;
}

void Output::setProgress(const std::string& progress) {
  implementation_->used = progress[0] == '+';
  implementation_->lastHeader = progress.substr(1);
}

void Output::commit() { implementation_->to.commit(); }

}  // namespace fal::rt
