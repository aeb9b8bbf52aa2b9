// A table as one matrix of numbers: Matrix Market and NumPy.
#include <algorithm>
#include <limits>
#include <type_traits>

#include "runtime/base/bytes.h"
#include "runtime/base/text.h"
#include "runtime/io/text/cell_writer.h"
#include "runtime/io/write/writers.h"

namespace fal::rt {
namespace {

/// A table with numbers for its points. The rows of all points need no ids, being in their order; a selection
/// gets a first column of them.
class NumberTable {
 public:
  NumberTable(const Destination& to, const Table& table) : to_(to), table_(table) {
    if (table.ofPoints && table.points != nullptr) addIds([&](int64_t row) { return table.points[row]; });
    for (const Column& column : table.columns) {
      if (column.type == ScalarType::Point) {
        addIds([&](int64_t row) { return loadAs<int32_t>(table.cell(column, row)); });
      } else {
        columns_.push_back({column.type == ScalarType::Edge ? ScalarType::Long : column.type, &column, {}});
      }
    }
  }

  size_t columns() const { return columns_.size(); }
  ScalarType type(size_t column) const { return columns_[column].type; }
  const void* at(int64_t row, size_t column) const {
    const Source& source = columns_[column];
    return source.column != nullptr ? table_.cell(*source.column, row) : &source.ids[row];
  }

  bool anyReal() const {
    return std::any_of(columns_.begin(), columns_.end(),
                       [](const Source& source) { return isReal(source.type); });
  }
  bool allOfOneType() const {
    return std::all_of(columns_.begin(), columns_.end(),
                       [&](const Source& source) { return source.type == type(0); });
  }

 private:
  struct Source {
    ScalarType type;
    const Column* column;
    std::vector<int64_t> ids;
  };

  void addIds(const std::function<int32_t(int64_t)>& pointAt) {
    std::vector<int64_t> numbers(table_.rows, -1);
    for (int64_t row = 0; row < table_.rows; ++row) {
      if (pointAt(row) < 0) continue;
      const std::string id = idOf(table_.ids, pointAt(row));
      numbers[row] = parseInteger<int64_t>(id).value_or(-1);
      if (numbers[row] < 0) {
        to_.fail("a " + to_.extension() + " file holds ids only as numbers from 0, and one is " + shown(id) +
                 "; write .csv instead");
      }
    }
    columns_.push_back({ScalarType::Long, nullptr, std::move(numbers)});
  }

  const Destination& to_;
  const Table& table_;
  std::vector<Source> columns_;
};

/// Appends a value in the type that columns of different types share. INF stays INF.
template <class Common>
void appendAs(const Destination& to, ScalarType type, const void* address, std::string& bytes) {
  using Limits = std::numeric_limits<Common>;
  Common common = Limits::has_infinity ? Limits::infinity() : Limits::max();
  if (!isLargestInteger(type, address)) {
    withType(type, [&](auto zero) {
      const auto value = loadAs<decltype(zero)>(address);
      common = static_cast<Common>(value);
      if (!isReal(type) && static_cast<long double>(common) != static_cast<long double>(value)) {
        to.fail("the columns of a .npy file share one type, which cannot hold " + std::to_string(value) +
                " exactly; write .csv instead");
      }
    });
  }
  bytes += bytesOf(&common);
}

std::string numpyHeader(ScalarType type, const Table& table, size_t columns) {
  const char kind = withType(type, [](auto zero) {
    using Value = decltype(zero);
    if (std::is_same_v<Value, bool>) return 'b';
    if (std::is_floating_point_v<Value>) return 'f';
    return std::is_signed_v<Value> ? 'i' : 'u';
  });
  std::string text = std::string("{'descr': '") + (sizeOf(type) == 1 ? '|' : '<') + kind +
                     std::to_string(sizeOf(type)) + "', 'fortran_order': False, 'shape': (" +
                     std::to_string(table.rows) + "," +
                     (columns == 1 && !table.matrix ? "" : " " + std::to_string(columns)) + "), }";
  // With the ten bytes before it, the dictionary is padded to 128.
  constexpr size_t length = 118;
  text.resize(length - 1, ' ');
  return std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(length) + '\0' + text + '\n';
}

}  // namespace

void writeMatrixMarketArray(Destination& to, const Table& table) {
  const NumberTable numbers(to, table);
  // Only a real matrix can hold `inf`.
  bool real = numbers.anyReal();
  for (size_t column = 0; column < numbers.columns(); ++column) {
    for (int64_t row = 0; row < table.rows && !real; ++row) {
      real = isLargestInteger(numbers.type(column), numbers.at(row, column));
    }
  }
  to.write(std::string("%%MatrixMarket matrix array ") + (real ? "real" : "integer") + " general\n" +
           std::to_string(table.rows) + " " + std::to_string(numbers.columns()) + "\n");
  const CellWriter cells;
  to.writeItems(table.rows * static_cast<int64_t>(numbers.columns()),
                [&](int64_t begin, int64_t end, std::string& text) {
                  for (int64_t i = begin; i < end; ++i) {
                    const size_t column = i / table.rows;
                    cells.value(numbers.type(column), numbers.at(i % table.rows, column), text);
                    text += '\n';
                  }
                });
}

void writeNumpyArray(Destination& to, const Table& table) {
  const NumberTable numbers(to, table);
  const bool uniform = numbers.columns() > 0 && numbers.allOfOneType();
  const ScalarType widest = numbers.anyReal() ? ScalarType::Double : ScalarType::Long;
  const ScalarType type = uniform ? numbers.type(0) : widest;
  to.write(numpyHeader(type, table, numbers.columns()));
  const auto columns = static_cast<int64_t>(numbers.columns());
  to.writeItems(table.rows * columns, [&](int64_t begin, int64_t end, std::string& bytes) {
    for (int64_t i = begin; i < end; ++i) {
      const void* address = numbers.at(i / columns, i % columns);
      if (uniform) {
        bytes.append(static_cast<const char*>(address), sizeOf(type));
      } else if (type == ScalarType::Double) {
        appendAs<double>(to, numbers.type(i % columns), address, bytes);
      } else {
        appendAs<int64_t>(to, numbers.type(i % columns), address, bytes);
      }
    }
  });
}

}  // namespace fal::rt
