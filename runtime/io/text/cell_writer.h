// Spells the values and ids of a text table.
#pragma once

#include <string>

#include "runtime/base/scalar_type.h"
#include "runtime/ids/ids.h"

namespace fal::rt {

struct CellWriter {
  const Ids* ids = nullptr;
  char separator = ' ';
  /// Quote names where the reader needs it. Between commas or tabs that is always done, and no name can
  /// become a formula.
  bool quotes = false;

  /// Commas for `.csv`, tabs for `.tsv`, else spaces.
  static CellWriter forExtension(const std::string& extension, const Ids* ids);
  bool forSpreadsheet() const { return separator != ' '; }

  void name(std::string_view name, std::string& text) const;
  void point(int32_t index, std::string& text) const;
  void value(ScalarType type, const void* address, std::string& text) const;
  /// The same, but the largest integer keeps its digits.
  static void number(ScalarType type, const void* address, std::string& text);

 private:
  void protect(std::string& text, size_t start) const;
};

/// Whether a value is an integer's INF.
bool isLargestInteger(ScalarType type, const void* address);

}  // namespace fal::rt
