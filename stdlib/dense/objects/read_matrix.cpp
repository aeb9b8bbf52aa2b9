#include "stdlib/dense/objects/read_matrix.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <mutex>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/io/read/formats.h"
#include "runtime/io/text/weight_parser.h"

namespace fal::rt::dense {
namespace {

/// The values of the target, by the file's rows and columns.
class Cells {
 public:
  Cells(const Input& input, Dense& target, long rows, long columns)
      : columns_(columns), bytes_(sizeOf(target.type())) {
    if (target.isVector() && rows != 1 && columns != 1)
      input.fail(fmt::format("a vector is one row or one column, but this is {} x {}", rows, columns));
    if (!target.isVector() && std::max(rows, columns) > INT_MAX)
      input.fail(fmt::format("a matrix cannot be {} x {}", rows, columns));
    try {
      target.reshape(target.isVector() ? rows * columns : rows, target.isVector() ? 1 : columns);
    } catch (const Error& error) {
      input.fail(fmt::format("the matrix is {} x {}: {}", rows, columns, error.what()));
    }
    values_ = target.values();
  }

  char* at(long i, long j) const { return values_ + (i * columns_ + j) * bytes_; }

 private:
  long columns_;
  size_t bytes_;
  char* values_ = nullptr;
};

/// The parser's own messages give advice on a graph's weights, which would mislead here.
void parseValue(std::string_view text, ScalarType type, DecimalMark mark, void* to) {
  try {
    parseWeight(text, type, mark, to);
  } catch (const Error&) {
    throw Error("the value " + shown(text) + " is not a plain number that the program's element type holds");
  }
}

/// All the numbers in the rest of a file, in order. Each row has `width` of them, unless that is 0.
std::string numbersOf(TextFile& file, Dialect dialect, ScalarType type, size_t width) {
  const DecimalMark mark = dialect.separator == ';' ? DecimalMark::Either : DecimalMark::Point;
  std::map<size_t, std::string> chunks;
  std::mutex mutex;
  file.forEachChunk(dialect, TextFile::Order::Any, [&](size_t number, Tokenizer& row) {
    std::string numbers;
    while (row.nextData("%#")) {
      if (width != 0 && row.size() != width)
        throw Error(fmt::format("this row has {} values, but the first has {}", row.size(), width));
      const size_t before = numbers.size();
      numbers.resize(before + row.size() * sizeOf(type));
      for (size_t i = 0; i < row.size(); ++i)
        parseValue(row[i].text, type, mark, &numbers[before + i * sizeOf(type)]);
    }
    const std::lock_guard<std::mutex> lock(mutex);
    chunks[number] = std::move(numbers);
  });
  std::string all;
  for (auto& [number, chunk] : chunks) all += std::exchange(chunk, {});
  return all;
}

/// The first separator that cuts up the first row, or else blanks.
Dialect dialectOfTable(std::string_view head) {
  for (const char separator : {'\t', ';', ','}) {
    Tokenizer rows(head, {separator, true});
    try {
      if (rows.nextData("%#") && rows.size() > 1) return {separator, true};
    } catch (const Error&) {
      // Something else follows a closing quote.
    }
  }
  return {};
}

/// Not a number in any spelling, even one that is refused, such as `nan` or `1e999`.
bool isWord(std::string_view text) {
  if (parseExactly<long double>(text)) return false;
  try {
    double value = 0;
    parseWeight(text, ScalarType::Double, DecimalMark::Either, &value);
    return false;
  } catch (const Error&) {
    return true;
  }
}

/// A column may be called `inf`, but not all of them.
bool isHeader(const Tokenizer& row) {
  bool words = false;
  for (size_t i = 0; i < row.size(); ++i) {
    if (looksNumeric(row[i].text)) return false;
    words = words || isWord(row[i].text);
  }
  return words;
}

void readTable(TextFile& file, Dense& target) {
  const Dialect dialect = dialectOfTable(file.head());
  Tokenizer rows(file.head(), dialect);
  if (!rows.nextData("%#")) file.input().fail("the file holds no numbers");
  const size_t width = rows.size();
  if (isHeader(rows)) file.consume(rows);
  const std::string numbers = numbersOf(file, dialect, target.type(), width);
  if (numbers.empty()) file.input().fail("the file holds no numbers");
  const Cells cells(file.input(), target, static_cast<long>(numbers.size() / sizeOf(target.type()) / width),
                    static_cast<long>(width));
  std::copy(numbers.begin(), numbers.end(), cells.at(0, 0));
}

void addTo(ScalarType type, void* place, const void* term) {
  withType(type, [&](auto zero) {
    using Value = decltype(zero);
    Value& sum = *static_cast<Value*>(place);
    const Value more = *static_cast<const Value*>(term);
    bool overflows = false;
    if constexpr (std::is_floating_point_v<Value>) {
      overflows = std::isfinite(sum) && std::isfinite(more) ? std::isinf(sum + more) : std::isnan(sum + more);
      sum += more;
    } else if constexpr (!std::is_same_v<Value, bool>) {
      overflows = __builtin_add_overflow(sum, more, &sum);
    }
    if (overflows) throw Error("the sum of this entry's repeats is out of range");
  });
}

class MatrixMarket {
 public:
  MatrixMarket(TextFile& file, Dense& target) : file_(file), target_(target), banner_(readBanner(file)) {}

  void read() {
    Tokenizer rows(file_.head(), {});
    if (!rows.nextData("%#")) file_.fail(rows.line(), "the file ends before the line with the matrix's size");
    const SizeLine sizes(file_, rows);
    rows_ = {1, sizes.points(0)};
    columns_ = {1, sizes.points(1)};
    if (mirrored() && rows_.count != columns_.count) sizes.fail("a symmetric matrix must be square");
    file_.consume(rows);
    if (banner_.array)
      readArray(sizes);
    else
      readCoordinates(sizes);
  }

 private:
  bool mirrored() const { return banner_.symmetry != Symmetry::General; }
  bool skew() const { return banner_.symmetry == Symmetry::Skew; }

  void mirror(const Cells& cells, long i, long j) const {
    if (!mirrored() || i == j) return;
    std::copy_n(cells.at(i, j), sizeOf(target_.type()), cells.at(j, i));
    if (skew()) negateWeight(target_.type(), cells.at(j, i));
  }

  void readArray(const SizeLine& sizes) const {
    const size_t bytes = sizeOf(target_.type());
    const std::string numbers = numbersOf(file_, {}, target_.type(), 0);
    const long n = rows_.count;
    const long wanted = !mirrored() ? n * columns_.count : n * (skew() ? n - 1 : n + 1) / 2;
    if (static_cast<long>(numbers.size() / bytes) != wanted)
      sizes.fail(fmt::format("a matrix of this size has {} values, but the file has {}", wanted,
                             numbers.size() / bytes));
    const Cells cells(file_.input(), target_, n, columns_.count);
    const char* next = numbers.data();
    for (long j = 0; j < columns_.count; ++j) {
      for (long i = !mirrored() ? 0 : skew() ? j + 1 : j; i < n; ++i, next += bytes) {
        std::copy_n(next, bytes, cells.at(i, j));
        mirror(cells, i, j);
      }
    }
  }

  void readCoordinates(const SizeLine& sizes) const {
    sizes.count(2);
    const Cells cells(file_.input(), target_, rows_.count, columns_.count);
    const long n = rows_.count;
    const HostArray<uint8_t> given(mirrored() ? n * n / 8 + 1 : 0);
    int64_t entries = 0;
    file_.forEachChunk({}, TextFile::Order::Serial, [&](size_t /*chunk*/, Tokenizer& row) {
      for (; row.nextData("%#"); ++entries) {
        expectFields(row, banner_.pattern ? 2 : 3, banner_.pattern ? 2 : 3,
                     banner_.pattern ? "row column" : "row column value");
        const long i = rows_.indexOf(row[0]);
        const long j = columns_.indexOf(row[1]);
        if (skew() && i == j) throw Error("a skew-symmetric matrix has no entries on its diagonal");
        if (mirrored() && i != j) {
          if ((given[(j * n + i) / 8] >> (j * n + i) % 8 & 1) != 0)
            throw Error(
                "the banner says that one triangle is stored, but this entry's mirror image is too; write "
                "'general' in the banner if the file holds the whole matrix");
          given[(i * n + j) / 8] |= 1U << (i * n + j) % 8;
        }
        alignas(double) char value[sizeof(double)];
        parseValue(banner_.pattern ? "1" : row[2].text, target_.type(), DecimalMark::Point, value);
        addTo(target_.type(), cells.at(i, j), value);
        mirror(cells, i, j);
      }
    });
    sizes.expect(2, entries, "entries");
  }

  TextFile& file_;
  Dense& target_;
  Banner banner_;
  IdRange rows_;
  IdRange columns_;
};

constexpr std::string_view numpyMagic = "\x93NUMPY";

class NumpyArray {
 public:
  explicit NumpyArray(Input& input) : input_(input), size_(input.size()) {
    const std::string start = bytesAt(0, 10);
    if (start[6] < 1 || start[6] > 3)
      input.fail(fmt::format("version {} of .npy is not known", int{start[6]}));
    const size_t lengthBytes = start[6] == 1 ? 2 : 4;
    uint32_t length = 0;
    std::memcpy(&length, bytesAt(8, lengthBytes).data(), lengthBytes);
    header_ = bytesAt(8 + lengthBytes, length);
    dataStart_ = 8 + lengthBytes + length;
    std::replace(header_.begin(), header_.end(), '"', '\'');
    header_.erase(std::remove(header_.begin(), header_.end(), ' '), header_.end());
  }

  void read(Dense& target) const {
    const std::string description = between("'descr':'", '\'');
    const bool byColumns = startsWith(between("'fortran_order':", ','), "True");
    const auto [rows, columns] = shape();
    Stored stored = storedAs(description);
    const uint64_t count = (size_ - dataStart_) / stored.bytes;
    if (static_cast<unsigned __int128>(rows) * columns * stored.bytes != size_ - dataStart_)
      input_.fail(fmt::format("the header says {} x {}, but the file has {} values", rows, columns, count));
    const Cells cells(input_, target, rows, columns);
    if (stored.type == target.type() && !stored.swapped && !byColumns)
      return input_.readAt(dataStart_, cells.at(0, 0), count * stored.bytes);
    constexpr uint64_t atOnce = 1 << 16;
    for (uint64_t first = 0; first < count; first += atOnce) {
      std::string run =
          bytesAt(dataStart_ + first * stored.bytes, std::min(atOnce, count - first) * stored.bytes);
      auto number = static_cast<long>(first);
      for (char* value = run.data(); value != run.data() + run.size(); value += stored.bytes, ++number) {
        if (stored.swapped) std::reverse(value, value + stored.bytes);
        store(stored.load(value), target.type(),
              byColumns ? cells.at(number % rows, number / rows) : cells.at(0, number));
      }
    }
  }

 private:
  struct Stored {
    size_t bytes;
    ScalarType type;
    long double (*load)(const char*);
    bool swapped = false;
  };

  template <class T>
  static Stored stored(ScalarType type = ScalarType::None) {
    return {sizeof(T), type, [](const char* from) {
              T value;
              std::memcpy(&value, from, sizeof value);
              return static_cast<long double>(value);
            }};
  }

  Stored storedAs(const std::string& description) const {
    static const std::map<std::string, Stored> known = {{"f4", stored<float>(ScalarType::Float)},
                                                        {"f8", stored<double>(ScalarType::Double)},
                                                        {"i4", stored<int32_t>(ScalarType::Int)},
                                                        {"i8", stored<int64_t>(ScalarType::Long)},
                                                        {"i1", stored<int8_t>()},
                                                        {"i2", stored<int16_t>()},
                                                        {"b1", stored<uint8_t>()},
                                                        {"u1", stored<uint8_t>()},
                                                        {"u2", stored<uint16_t>()},
                                                        {"u4", stored<uint32_t>()},
                                                        {"u8", stored<uint64_t>()}};
    const auto found = description.empty() ? known.end() : known.find(description.substr(1));
    if (found == known.end())
      input_.fail("the array holds " + shown(description) +
                  "; only float32, float64, integers and bool are read");
    Stored result = found->second;
    result.swapped = description[0] == '>';
    return result;
  }

  void store(long double value, ScalarType type, void* place) const {
    withType(type, [&](auto zero) {
      using Limits = std::numeric_limits<decltype(zero)>;
      const bool inRange = value >= Limits::lowest() && value <= Limits::max();
      if (Limits::is_integer ? !inRange || value != std::trunc(value) : !inRange && std::isfinite(value))
        input_.fail(fmt::format("the value {} does not fit in the program's element type", value));
      *static_cast<decltype(zero)*>(place) = static_cast<decltype(zero)>(value);
    });
  }

  std::pair<long, long> shape() const {
    std::vector<long> extents;
    const std::string text = between("'shape':(", ')');
    for (const char* at = text.c_str(); *at != '\0'; at += std::strspn(at, "L,")) {
      char* end = nullptr;
      extents.push_back(std::strtol(at, &end, 10));
      if (end == at || extents.back() < 0) input_.fail("the header's shape is " + shown(text));
      at = end;
    }
    if (extents.size() > 2)
      input_.fail(fmt::format("the array has {} dimensions, and a matrix has two", extents.size()));
    extents.resize(2, 1);
    return {extents[0], extents[1]};
  }

  std::string between(const std::string& key, char end) const {
    const size_t found = header_.find(key);
    if (found == std::string::npos)
      input_.fail("the header has no plain " + key.substr(0, key.find(':')) +
                  "; an array of records is no matrix");
    const size_t first = found + key.size();
    return header_.substr(first, header_.find(end, first) - first);
  }

  std::string bytesAt(uint64_t offset, size_t count) const {
    if (offset + count > size_) input_.fail("the file ends within its header");
    std::string bytes(count, '\0');
    input_.readAt(offset, bytes.data(), count);
    return bytes;
  }

  Input& input_;
  uint64_t size_;
  uint64_t dataStart_ = 0;
  std::string header_;
};

}  // namespace

void readMatrix(const std::string& path, Dense& target) {
  Input input(path);
  if (startsWith(input.peek(numpyMagic.size()), numpyMagic)) return NumpyArray(input).read(target);
  TextFile file(input);
  if (isMatrixMarket(file)) return MatrixMarket(file, target).read();
  if (endsWith(input.name(), ".mtx"))
    input.fail("there is no %%MatrixMarket banner, so the first line may be a size or a row; add the banner");
  readTable(file, target);
}

}  // namespace fal::rt::dense
