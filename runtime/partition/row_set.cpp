#include "runtime/partition/row_set.h"

namespace fal::rt {
namespace {

template <class T>
RowSet differing(const char* now, const char* before, size_t rows) {
  const auto* a = reinterpret_cast<const T*>(now);
  const auto* b = reinterpret_cast<const T*>(before);
  return rowsWhere(
      rows,
      [=](size_t first, size_t count) { return std::memcmp(a + first, b + first, count * sizeof(T)) != 0; },
      [=](size_t row) { return a[row] != b[row]; });
}

}  // namespace

RowSet RowSet::all(size_t rows) {
  RowSet set(rows);
  std::fill(set.words_.begin(), set.words_.end(), ~uint64_t{0});
  if (rows % 64 != 0) set.words_.back() >>= 64 - rows % 64;
  return set;
}

size_t RowSet::count() const {
  size_t total = 0;
  for (const uint64_t word : words_) total += word != 0 ? __builtin_popcountll(word) : 0;
  return total;
}

RowSet differingRows(const char* now, const char* before, size_t rows, size_t rowBytes) {
  if (rowBytes == 1) return differing<uint8_t>(now, before, rows);
  if (rowBytes == 4) return differing<uint32_t>(now, before, rows);
  if (rowBytes == 8) return differing<uint64_t>(now, before, rows);
  const auto differ = [=](size_t first, size_t count) {
    return std::memcmp(now + first * rowBytes, before + first * rowBytes, count * rowBytes) != 0;
  };
  return rowsWhere(rows, differ, [&](size_t row) { return differ(row, 1); });
}

void copyRows(const RowSet& rows, const char* from, char* to, size_t rowBytes) {
  for (size_t first = 0; first < rows.rows(); first += 64)
    if (rows.words()[first / 64] != 0)
      std::memcpy(to + first * rowBytes, from + first * rowBytes,
                  std::min<size_t>(64, rows.rows() - first) * rowBytes);
}

}  // namespace fal::rt
