// The checks of a program, and their messages.
#pragma once

#include <cstdint>
#include <string>

namespace fal::rt {

class Ids;

/// A place in the source where the program can fail.
struct Site {
  /// `file:line:column`
  const char* place;
  /// A printf format for the operands.
  const char* format;
  /// The binding of the graph whose ids name the points that a kernel gives for `%s`.
  int graph = -1;
};

/// The site's format with a kernel's operands. A floating one is the bits of a double.
std::string textAt(const Site& site, const int64_t* operands, const Ids* ids = nullptr);

/// Throws the Error of a failed check.
[[noreturn]] void failAt(const Site& site, const int64_t* operands, const Ids* ids = nullptr);

}  // namespace fal::rt
