// The formats of `printf` and `scanf`.
#pragma once

#include <string>
#include <vector>

namespace fal::sema {

/// Some text, and the conversion that follows it.
struct FormatPiece {
  /// With its `%%` still doubled.
  std::string text;
  /// Flags, width and precision. Length modifiers are dropped, since the argument's type decides.
  std::string options;
  /// Such as `d` or `[^,]`. Empty in the last piece, and only there.
  std::string conversion;

  bool isAmong(const char* letters) const { return conversion.find_first_of(letters) == 0; }
  std::string spelled(const std::string& ending) const { return text + "%" + options + ending; }
};

/// Gives no pieces if the format is malformed, and says why in `problem`.
std::vector<FormatPiece> splitFormat(const std::string& format, bool scanning, std::string& problem);

/// A format that prints `text`.
std::string literalFormat(const std::string& text);

}  // namespace fal::sema
