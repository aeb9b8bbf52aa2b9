// Sends the rows of an array that changed, in the smallest encoding.
#pragma once

#include "runtime/comm/message.h"
#include "runtime/partition/row_set.h"

namespace fal::rt {

/// Row i lies at `values + places[i] * rowBytes`, or without `places` in order.
void putChanges(Message& message, const RowSet& changed, const char* values, size_t rowBytes,
                const int32_t* places = nullptr);

/// What putChanges wrote. It points into the message.
class Changes {
 public:
  Changes(Message& message, size_t rows, size_t rowBytes);

  bool empty() const { return count_ == 0; }

  /// Calls `visit(row, value)` in the order of the rows.
  template <class Visitor>
  void forEach(Visitor&& visit) const {
    const char* value = values_;
    const auto next = [&, stride = stride_](size_t row) {
      visit(row, value);
      value += stride;
    };
    const size_t count = count_;
    if (bitmap_ != nullptr) return forEachBit(bitmap_, (rows_ + 63) / 64, next);
    if (const uint32_t* list = list_) return static_cast<void>(std::for_each(list, list + count, next));
    for (size_t row = 0; row < count; ++row) next(row);
  }

  /// Overwrites the changed ones among rows that lie in order.
  void storeIn(char* values) const;

 private:
  size_t rows_;
  size_t rowBytes_;
  size_t count_;
  /// 0 if all have one value.
  size_t stride_ = 0;
  const uint32_t* list_ = nullptr;
  const uint64_t* bitmap_ = nullptr;
  const char* values_ = nullptr;
  Message widened_;
};

}  // namespace fal::rt
