// A user's mistakes, as data: a name from one table, a range, arguments and notes.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "compiler/source/sources.h"

namespace fal {

enum class Severity { Error, Warning, Note };

enum class Diag {
#define FAL_DIAG(name, severity, text) name,
#include "compiler/source/language_diagnostics.def"
#include "compiler/source/loop_diagnostics.def"
#undef FAL_DIAG
};

struct Diagnostic {
  Diag id;
  SourceRange range;
  /// Fill the `{0}`, `{1}` of the table's text.
  std::vector<std::string> arguments;
  std::vector<Diagnostic> notes;

  Diagnostic& note(Diag noteId, SourceRange where, std::vector<std::string> noteArguments = {}) {
    notes.push_back({noteId, where, std::move(noteArguments), {}});
    return *this;
  }
};

class Diagnostics {
 public:
  Diagnostic& report(Diag id, SourceRange range, std::vector<std::string> arguments = {});
  bool hasErrors() const;
  const std::deque<Diagnostic>& all() const { return all_; }
  /// Renders as clang does, each first line ending in `[Name]`. A mistake in a function that is inlined in
  /// several places appears once.
  std::string render(const Sources& sources, bool colours) const;

 private:
  std::deque<Diagnostic> all_;
};

}  // namespace fal
