// Sets of an array's rows, such as those that changed.
#pragma once

#include <endian.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

namespace fal::rt {

class RowSet {
 public:
  explicit RowSet(size_t rows = 0) : words_((rows + 63) / 64), rows_(rows) {}
  static RowSet all(size_t rows);

  size_t rows() const { return rows_; }
  size_t count() const;
  bool has(size_t row) const { return (words_[row / 64] >> (row % 64) & 1U) != 0; }
  void add(size_t row) { words_[row / 64] |= uint64_t{1} << (row % 64); }
  std::vector<uint64_t>& words() { return words_; }
  const std::vector<uint64_t>& words() const { return words_; }

 private:
  std::vector<uint64_t> words_;
  size_t rows_;
};

template <class Visitor>
void forEachBit(const uint64_t* words, size_t count, Visitor&& visit) {
  for (size_t word = 0; word < count; ++word)
    for (uint64_t bits = words[word]; bits != 0; bits &= bits - 1) visit(word * 64 + __builtin_ctzll(bits));
}

template <class Visitor>
void forEachRow(const RowSet& rows, Visitor&& visit) {
  forEachBit(rows.words().data(), rows.words().size(), visit);
}

/// The rows that pass `test`, among the runs of up to 64 for which `worthTesting(first, count)` holds.
template <class Runs, class Test>
RowSet rowsWhere(size_t rows, Runs worthTesting, Test test) {
  RowSet found(rows);
  for (size_t first = 0; first < rows; first += 64) {
    const size_t count = std::min<size_t>(64, rows - first);
    if (!worthTesting(first, count)) continue;
    // A byte for each row lets the compiler test in vectors; the product gathers eight of them as bits.
    uint8_t passed[64] = {};
    for (size_t i = 0; i < count; ++i) passed[i] = test(first + i);
    uint64_t bits = 0;
    for (size_t group = 0; group < 64; group += 8) {
      uint64_t eight = 0;
      std::memcpy(&eight, passed + group, sizeof eight);
      bits |= le64toh(eight) * 0x0102040810204080U >> 56U << group;
    }
    found.words()[first / 64] = bits;
  }
  return found;
}

/// Calls `visit` with the size as a constant if it is a usual one, so that copying a row is one move.
template <class Visitor>
void withRowBytes(size_t bytes, Visitor&& visit) {
  if (bytes == 4) return visit(std::integral_constant<size_t, 4>());
  if (bytes == 8) return visit(std::integral_constant<size_t, 8>());
  if (bytes == 1) return visit(std::integral_constant<size_t, 1>());
  visit(bytes);
}

RowSet differingRows(const char* now, const char* before, size_t rows, size_t rowBytes);

/// Copies at least these rows; all others must be equal already.
void copyRows(const RowSet& rows, const char* from, char* to, size_t rowBytes);

}  // namespace fal::rt
