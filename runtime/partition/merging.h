// One Merge at work on rows of values: mirrors, replicas or scalars.
#pragma once

#include "runtime/partition/exchange_plan.h"
#include "runtime/partition/row_changes.h"

namespace fal::rt {

/// A partition's copy of some rows while a stage writes it.
class Draft {
 public:
  /// Remembers the rows as they are, and readies them for the stage.
  void begin(const Merge& merge, char* values, size_t rows, size_t rowBytes);
  /// Sends what the stage did to them, and puts them back as they were.
  void end(Message& message, char* values);
  const char* before() const { return before_.data(); }

 private:
  const Merge* merge_ = nullptr;
  size_t rows_ = 0;
  size_t rowBytes_ = 0;
  Message before_;
};

/// Applies what Draft::end sent. Row i lies at `places[i]`, or without `places` at `first + i`. `touched`, if
/// there is one, gets the places whose values changed. Throws Error on overflow.
void applyChanges(const Merge& merge, const Changes& changes, char* values, size_t rowBytes, size_t first = 0,
                  const int32_t* places = nullptr, RowSet* touched = nullptr);

/// Merges scalars whose values from before the stage do not matter.
void fold(const Merge& merge, char* values, const char* others);

}  // namespace fal::rt
