// Reads weights into the type that the program asks for, exactly or not at all.
#pragma once

#include <string_view>

#include "runtime/base/scalar_type.h"

namespace fal::rt {

/// What a file has shown about the marks in its numbers.
enum class DecimalMark {
  /// A comma is a decimal mark only where it could not group thousands.
  Point,
  /// Semicolons separate the fields, so a comma is a decimal mark.
  Either,
  /// There are decimal commas, so a point may be grouping thousands.
  Comma,
};

/// Stores the value of `text` at `to`. Throws Error for NaN, for a value out of range, and for a fraction if
/// the type is an integer. `inf` is the largest value of an integer type.
void parseWeight(std::string_view text, ScalarType type, DecimalMark mark, void* to);

/// Changes the sign of the weight at `at`. Throws Error if the type cannot hold the result.
void negateWeight(ScalarType type, void* at);

/// Whether `text` is a number in any spelling, with a decimal point or comma.
bool looksNumeric(std::string_view text);

}  // namespace fal::rt
