// Works out from its first rows how an edge list or a CSV file is laid out.
#pragma once

#include <optional>

#include "runtime/io/read/read_graph.h"
#include "runtime/io/text/text_file.h"
#include "runtime/io/text/weight_parser.h"

namespace fal::rt {

/// Which column, from 0, holds what.
struct ColumnRoles {
  size_t source = 0;
  size_t target = 1;
  std::optional<size_t> weight;
  /// Says Directed or Undirected for each edge.
  std::optional<size_t> direction;
  /// Sources are users and targets are items.
  bool ratings = false;
};

using Cells = std::vector<std::string>;

struct TableLayout {
  Dialect dialect;
  ColumnRoles columns;
  /// Empty if there is none.
  Cells header;
  /// The first row of data, its line, and its number of fields with the empty ones at its end.
  Cells firstRow;
  int64_t firstLine = 0;
  size_t cells = 0;
  DecimalMark decimalMark = DecimalMark::Point;
  bool numericIds = true;
  /// The file's comments begin with `#`.
  bool hashComments = false;
};

/// Moves `file` past any title and header. Throws Error where the file leaves something open.
TableLayout findLayout(TextFile& file, const ReadOptions& options);

/// How surely a row names a source and a target column.
enum class Naming { None, Likely, Sure };
Naming namingOf(const Cells& row);

/// The roles of the columns under `header`. `numeric` says which of them hold numbers. Throws Error if the
/// names leave a role open; the weight counts only if it is `wanted`.
ColumnRoles rolesByName(const Cells& header, const std::vector<bool>& numeric, bool weightWanted);

/// The roles that `--columns` gives. Throws Error for a column that is not there.
ColumnRoles rolesByOption(const Cells& choice, const Cells& header, size_t width);
/// The column that a header gives this name, in any case.
std::optional<size_t> findColumn(const Cells& header, std::string_view name);

}  // namespace fal::rt
