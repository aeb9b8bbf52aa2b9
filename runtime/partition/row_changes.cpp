#include "runtime/partition/row_changes.h"

#include <algorithm>

namespace fal::rt {
namespace {

enum class Form { Run, List, Bitmap };

/// How the values are written. Close ones, such as distances, go as the least and a small offset each.
enum Values : uint64_t { Whole, AllOne, Offsets8, Offsets16, ValueForms };

template <class Offset, class T>
Values narrow(Message& message, size_t start, size_t count, T least) {
  char* const bytes = message.data() + start;
  for (size_t i = 0; i < count; ++i) {
    T value = 0;
    std::memcpy(&value, bytes + i * sizeof value, sizeof value);
    const auto offset = static_cast<Offset>(value - least);
    std::memcpy(bytes + i * sizeof offset, &offset, sizeof offset);
  }
  message.truncate(start + count * sizeof(Offset));
  message.put(least);
  return sizeof(Offset) == 1 ? Offsets8 : Offsets16;
}

/// Narrows the values at the end of the message, which begin at `start`, if their bits are close.
template <class T>
Values narrowed(Message& message, size_t start, size_t count) {
  constexpr size_t run = 256;
  constexpr size_t tooFew = 8;
  if (count < tooFew) return Whole;
  const auto* values = reinterpret_cast<const T*>(message.data() + start);
  T least = values[0];
  T greatest = values[0];
  for (size_t first = 0; first < count; first += run) {
    for (size_t i = first; i < std::min(first + run, count); ++i) {
      least = std::min(least, values[i]);
      greatest = std::max(greatest, values[i]);
    }
    if (greatest - least > UINT16_MAX) return Whole;
  }
  return greatest - least > UINT8_MAX ? narrow<uint16_t>(message, start, count, least)
                                      : narrow<uint8_t>(message, start, count, least);
}

template <class Offset, class T>
Message widened(Message& message, size_t count) {
  const auto* offsets = message.take<Offset>(count);
  const auto least = message.take<T>();
  Message values;
  std::transform(offsets, offsets + count, values.extend<T>(count),
                 [least](Offset offset) { return least + offset; });
  return values;
}

template <class T>
Message widened(Message& message, size_t count, Values form) {
  return form == Offsets8 ? widened<uint8_t, T>(message, count) : widened<uint16_t, T>(message, count);
}

/// Both sides know the number of rows, so the count decides.
Form formFor(size_t count, size_t rows) {
  if (count == rows) return Form::Run;
  return count * 32 < rows && rows <= UINT32_MAX ? Form::List : Form::Bitmap;
}

/// Whether all changed rows have one value, as the levels of a search and flags have.
template <class Size>
bool allEqual(const RowSet& changed, const char* values, Size rowBytes, const int32_t* places,
              const char*& first) {
  bool equal = true;
  for (size_t word = 0; word < changed.words().size() && equal; ++word)
    forEachBit(&changed.words()[word], 1, [&](size_t bit) {
      const size_t row = word * 64 + bit;
      const char* value = values + (places != nullptr ? places[row] : row) * rowBytes;
      first = first != nullptr ? first : value;
      equal &= std::memcmp(value, first, rowBytes) == 0;
    });
  return equal;
}

}  // namespace

void putChanges(Message& message, const RowSet& changed, const char* values, size_t rowBytes,
                const int32_t* places) {
  const size_t count = changed.count();
  const char* only = nullptr;
  bool uniform = false;
  if (count > 0)
    withRowBytes(rowBytes, [&](auto bytes) { uniform = allEqual(changed, values, bytes, places, only); });
  const size_t head = message.size();
  message.put(uint64_t{ValueForms * count + (uniform ? AllOne : Whole)});
  if (count == 0) return;
  const Form form = formFor(count, changed.rows());
  if (form == Form::Bitmap) message.put(changed.words().data(), changed.words().size());
  if (form == Form::List) {
    auto* list = message.extend<uint32_t>(count);
    forEachRow(changed, [&](size_t row) { *list++ = static_cast<uint32_t>(row); });
  }

  if (uniform) return message.put(only, rowBytes);
  const size_t start = message.size();
  if (form == Form::Run && places == nullptr) {
    message.put(values, count * rowBytes);
  } else {
    char* const packed = message.extend<char>(count * rowBytes);
    withRowBytes(rowBytes, [&](auto bytes) {
      forEachRow(changed, [&, to = packed](size_t row) mutable {
        std::memcpy(to, values + (places != nullptr ? places[row] : row) * bytes, bytes);
        to += bytes;
      });
    });
  }
  const Values written = rowBytes == 4   ? narrowed<uint32_t>(message, start, count)
                         : rowBytes == 8 ? narrowed<uint64_t>(message, start, count)
                                         : Whole;
  *reinterpret_cast<uint64_t*>(message.data() + head) += written;
}

Changes::Changes(Message& message, size_t rows, size_t rowBytes) : rows_(rows), rowBytes_(rowBytes) {
  const auto head = message.take<uint64_t>();
  count_ = head / ValueForms;
  if (count_ == 0) return;
  const Form form = formFor(count_, rows);
  if (form == Form::Bitmap) bitmap_ = message.take<uint64_t>((rows + 63) / 64);
  if (form == Form::List) list_ = message.take<uint32_t>(count_);
  const auto written = static_cast<Values>(head % ValueForms);
  stride_ = written == AllOne ? 0 : rowBytes;
  if (written == Whole || written == AllOne) {
    values_ = message.take<char>(stride_ == 0 ? rowBytes : count_ * rowBytes);
    return;
  }
  widened_ = rowBytes == 4 ? widened<uint32_t>(message, count_, written)
                           : widened<uint64_t>(message, count_, written);
  values_ = widened_.data();
}

void Changes::storeIn(char* values) const {
  if (count_ == rows_ && stride_ != 0) {
    std::memcpy(values, values_, rows_ * rowBytes_);
    return;
  }
  withRowBytes(rowBytes_, [&](auto bytes) {
    forEach([=](size_t row, const char* value) { std::memcpy(values + row * bytes, value, bytes); });
  });
}

}  // namespace fal::rt
