// The `///` comments that become a program's --help.
#pragma once

#include <string>

#include "compiler/source/sources.h"

namespace fal::syntax {

/// The `///` lines right above `range`, if it starts its line.
std::string docBefore(const Sources& sources, SourceRange range);
/// The `///<` comment that follows `range` and its punctuation, with those of the next lines.
std::string docAfter(const Sources& sources, SourceRange range);
/// The `///` lines that open a file.
std::string docOfFile(const Sources& sources, unsigned file);

}  // namespace fal::syntax
