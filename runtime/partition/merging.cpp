#include "runtime/partition/merging.h"

#include <algorithm>
#include <limits>

namespace fal::rt {
namespace {

using Kind = Merge::Kind;
using Op = Merge::Op;

template <class T>
T identityOf(Op op) {
  using Limits = std::numeric_limits<T>;
  if (op == Op::Min) return Limits::has_infinity ? Limits::infinity() : Limits::max();
  if (op == Op::Max) return Limits::has_infinity ? static_cast<T>(-Limits::infinity()) : Limits::lowest();
  return static_cast<T>(op == Op::Multiply ? 1 : op == Op::And ? -1 : 0);
}

template <class T>
T combined(const Merge& merge, T a, T b) {
  const Op op = merge.op;
  if (op == Op::Min || op == Op::Max) return (op == Op::Min ? b < a : b > a) ? b : a;
  if constexpr (std::is_floating_point_v<T>) {
    return op == Op::Add ? a + b : a * b;
  } else if constexpr (std::is_same_v<T, bool>) {
    return op == Op::Or ? a || b : a && b;
  } else {
    if (op >= Op::Or) return static_cast<T>(op == Op::Or ? a | b : op == Op::And ? a & b : a ^ b);
    T result = 0;
    const bool wraps =
        op == Op::Add ? __builtin_add_overflow(a, b, &result) : __builtin_mul_overflow(a, b, &result);
    const int64_t operands[] = {static_cast<int64_t>(a), static_cast<int64_t>(b)};
    if (wraps && std::is_signed_v<T>) failAt(*merge.overflow, operands);
    return result;
  }
}

void fillWithIdentity(const Merge& merge, char* values, size_t rows) {
  withType(merge.type, [&](auto zero) {
    using T = decltype(zero);
    std::fill_n(reinterpret_cast<T*>(values), rows, identityOf<T>(merge.op));
  });
}

RowSet rowsOtherThanIdentity(const Merge& merge, const char* values, size_t rows, size_t rowBytes) {
  constexpr size_t run = 1024;
  uint64_t identities[run];
  fillWithIdentity(merge, reinterpret_cast<char*>(identities), run);
  RowSet changed(rows);
  for (size_t first = 0; first < rows; first += run) {
    const RowSet part = differingRows(values + first * rowBytes, reinterpret_cast<const char*>(identities),
                                      std::min(run, rows - first), rowBytes);
    std::copy(part.words().begin(), part.words().end(), &changed.words()[first / 64]);
  }
  return changed;
}

/// Turns sums that began at `before` into what was added. Only integers are added to so.
void keepDifferences(const Merge& merge, const RowSet& changed, char* values, const char* before) {
  withType(merge.type, [&](auto zero) {
    using T = decltype(zero);
    if constexpr (std::is_integral_v<T> && sizeof(T) >= sizeof(int32_t)) {
      forEachRow(changed, [&](size_t row) {
        T& value = reinterpret_cast<T*>(values)[row];
        const T start = reinterpret_cast<const T*>(before)[row];
        const int64_t operands[] = {static_cast<int64_t>(value),
                                    static_cast<int64_t>(0 - static_cast<uint64_t>(start))};
        if (__builtin_sub_overflow(value, start, &value) && std::is_signed_v<T>)
          failAt(*merge.overflow, operands);
      });
    }
  });
}

}  // namespace

void Draft::begin(const Merge& merge, char* values, size_t rows, size_t rowBytes) {
  merge_ = &merge;
  rows_ = rows;
  rowBytes_ = rowBytes;
  before_.truncate(0);
  before_.put(values, rows * rowBytes);
  if (merge.kind == Kind::Partial) fillWithIdentity(merge, values, rows);
}

void Draft::end(Message& message, char* values) {
  const bool partial = merge_->kind == Kind::Partial;
  const RowSet changed = partial ? rowsOtherThanIdentity(*merge_, values, rows_, rowBytes_)
                                 : differingRows(values, before(), rows_, rowBytes_);
  if (merge_->kind == Kind::Update && merge_->op == Op::Add)
    keepDifferences(*merge_, changed, values, before());
  putChanges(message, changed, values, rowBytes_);
  copyRows(partial ? RowSet::all(rows_) : changed, before(), values, rowBytes_);
}

void applyChanges(const Merge& merge, const Changes& changes, char* values, size_t rowBytes, size_t first,
                  const int32_t* places, RowSet* touched) {
  const auto placeOf = [&](size_t row) { return places != nullptr ? places[row] : first + row; };
  if (merge.kind == Kind::Store || merge.kind == Kind::Flag) {
    withRowBytes(rowBytes, [&](auto bytes) {
      changes.forEach([&](size_t row, const char* value) {
        std::memcpy(values + placeOf(row) * bytes, value, bytes);
        if (touched != nullptr) touched->add(placeOf(row));
      });
    });
    return;
  }
  withType(merge.type, [&](auto zero) {
    using T = decltype(zero);
    changes.forEach([&](size_t row, const char* value) {
      T& place = reinterpret_cast<T*>(values)[placeOf(row)];
      const T old = place;
      place = combined(merge, old, *reinterpret_cast<const T*>(value));
      if (touched != nullptr && place != old) touched->add(placeOf(row));
    });
  });
}

void fold(const Merge& merge, char* values, const char* others) {
  withType(merge.type, [&](auto zero) {
    using T = decltype(zero);
    for (size_t i = 0; i < merge.bytes / sizeof(T); ++i) {
      T& value = reinterpret_cast<T*>(values)[i];
      const T other = reinterpret_cast<const T*>(others)[i];
      if (merge.kind != Kind::Flag)
        value = combined(merge, value, other);
      else if (other == static_cast<T>(merge.flag))
        value = other;
    }
  });
}

}  // namespace fal::rt
