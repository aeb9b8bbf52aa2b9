#include "runtime/partition/changes.h"

#include <algorithm>

namespace fal::rt {
namespace {

enum class Form { Run, List, Bitmap };

/// Both sides know the number of rows, so the count decides.
Form formFor(size_t count, size_t rows) {
  if (count == rows) return Form::Run;
  return count * 32 < rows && rows <= UINT32_MAX ? Form::List : Form::Bitmap;
}

template <class Size>
uint64_t differingBits(const char* now, const char* before, size_t rows, Size rowBytes) {
  // A byte for each row lets the compiler compare in vectors; the product gathers eight of them as bits.
  uint8_t differs[64] = {};
  for (size_t i = 0; i < rows; ++i)
    differs[i] = std::memcmp(now + i * rowBytes, before + i * rowBytes, rowBytes) != 0;
  uint64_t bits = 0;
  for (size_t group = 0; group < 8; ++group) {
    uint64_t eight = 0;
    for (size_t i = 0; i < 8; ++i) eight |= uint64_t{differs[8 * group + i]} << (8 * i);
    bits |= eight * 0x0102040810204080U >> 56U << (8 * group);
  }
  return bits;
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
  RowSet changed(rows);
  withRowBytes(rowBytes, [&](auto bytes) {
    for (size_t first = 0; first < rows; first += 64) {
      const size_t count = std::min<size_t>(64, rows - first);
      const size_t offset = first * bytes;
      if (std::memcmp(now + offset, before + offset, count * bytes) != 0)
        changed.words()[first / 64] = differingBits(now + offset, before + offset, count, bytes);
    }
  });
  return changed;
}

void copyRows(const RowSet& rows, const char* from, char* to, size_t rowBytes) {
  for (size_t first = 0; first < rows.rows(); first += 64)
    if (rows.words()[first / 64] != 0)
      std::memcpy(to + first * rowBytes, from + first * rowBytes,
                  std::min<size_t>(64, rows.rows() - first) * rowBytes);
}

void putChanges(Message& message, const RowSet& changed, const char* values, size_t rowBytes,
                const int32_t* places) {
  const size_t count = changed.count();
  const size_t head = message.size();
  message.put(uint64_t{2 * count});
  if (count == 0) return;
  const Form form = formFor(count, changed.rows());
  if (form == Form::Bitmap) message.put(changed.words().data(), changed.words().size());
  if (form == Form::List) {
    auto* list = message.extend<uint32_t>(count);
    forEachRow(changed, [&](size_t row) { *list++ = static_cast<uint32_t>(row); });
  }

  const size_t start = message.size();
  char* const packed = message.extend<char>(count * rowBytes);
  if (form == Form::Run && places == nullptr) {
    std::memcpy(packed, values, count * rowBytes);
  } else {
    withRowBytes(rowBytes, [&](auto bytes) {
      char* next = packed;
      forEachRow(changed, [&](size_t row) {
        std::memcpy(next, values + (places != nullptr ? places[row] : row) * bytes, bytes);
        next += bytes;
      });
    });
  }
  // The levels of a search, and flags, are all one value.
  if (std::memcmp(packed, packed + rowBytes, (count - 1) * rowBytes) != 0) return;
  message.truncate(start + rowBytes);
  *reinterpret_cast<uint64_t*>(message.data() + head) |= 1U;
}

Changes::Changes(Message& message, size_t rows, size_t rowBytes) : rows_(rows), rowBytes_(rowBytes) {
  const auto head = message.take<uint64_t>();
  count_ = head / 2;
  if (count_ == 0) return;
  const Form form = formFor(count_, rows);
  if (form == Form::Bitmap) bitmap_ = message.take<uint64_t>((rows + 63) / 64);
  if (form == Form::List) list_ = message.take<uint32_t>(count_);
  stride_ = head % 2 != 0 ? 0 : rowBytes;
  values_ = message.take<char>(stride_ == 0 ? rowBytes : count_ * rowBytes);
}

void Changes::storeIn(char* values) const {
  if (count_ == rows_ && stride_ != 0) {
    std::memcpy(values, values_, rows_ * rowBytes_);
    return;
  }
  withRowBytes(rowBytes_, [&](auto bytes) {
    forEach([&](size_t row, const char* value) { std::memcpy(values + row * bytes, value, bytes); });
  });
}

}  // namespace fal::rt
