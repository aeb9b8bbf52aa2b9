#include "compiler/source/diagnostics.h"

#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <set>
#include <tuple>

namespace fal {
namespace {

struct Entry {
  const char* name;
  Severity severity;
  std::string_view text;
};

const Entry& entryOf(Diag id) {
  static const std::vector<Entry> table = {
#define FAL_DIAG(name, severity, text) {#name, Severity::severity, text},
#include "compiler/source/language_diagnostics.def"
#include "compiler/source/loop_diagnostics.def"
#undef FAL_DIAG
  };
  return table[static_cast<size_t>(id)];
}

/// Other braces than `{digit}` stand for themselves, so that a message can quote code.
std::string messageOf(const Diagnostic& diagnostic) {
  const Entry& entry = entryOf(diagnostic.id);
  const std::string_view text = entry.text;
  std::string message;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool braced = text[i] == '{' && i + 2 < text.size() && text[i + 2] == '}';
    if (!braced || text[i + 1] < '0' || text[i + 1] > '9') {
      message += text[i];
      continue;
    }
    const size_t number = text[i + 1] - '0';
    if (number < diagnostic.arguments.size()) message += diagnostic.arguments[number];
    i += 2;
  }
  return entry.severity == Severity::Note ? message : message + " [" + entry.name + "]";
}

/// LLVM colours only what it takes for a terminal.
class Screen : public llvm::raw_string_ostream {
 public:
  Screen(std::string& text, bool colours) : raw_string_ostream(text) { enable_colors(colours); }
  bool has_colors() const override { return true; }
};

llvm::SourceMgr::DiagKind kindOf(Severity severity) {
  switch (severity) {
    case Severity::Error: return llvm::SourceMgr::DK_Error;
    case Severity::Warning: return llvm::SourceMgr::DK_Warning;
    case Severity::Note: break;
  }
  return llvm::SourceMgr::DK_Note;
}

void print(const Diagnostic& diagnostic, const Sources& sources, Screen& screen, bool colours) {
  const llvm::SourceMgr::DiagKind kind = kindOf(entryOf(diagnostic.id).severity);
  const SourceRange range = diagnostic.range;
  const std::string message = messageOf(diagnostic);
  if (range.file == 0) {
    llvm::SMDiagnostic("", kind, message).print(nullptr, screen, colours);
  } else {
    const char* text = sources.text(range.file).data();
    const llvm::SMRange marked(llvm::SMLoc::getFromPointer(text + range.begin),
                               llvm::SMLoc::getFromPointer(text + std::max(range.begin, range.end)));
    sources.manager().GetMessage(marked.Start, kind, message, marked).print(nullptr, screen, colours);
  }
  for (const Diagnostic& note : diagnostic.notes) print(note, sources, screen, colours);
}

}  // namespace

Diagnostic& Diagnostics::report(Diag id, SourceRange range, std::vector<std::string> arguments) {
  return all_.emplace_back(Diagnostic{id, range, std::move(arguments), {}});
}

bool Diagnostics::hasErrors() const {
  return std::any_of(all_.begin(), all_.end(),
                     [](const Diagnostic& each) { return entryOf(each.id).severity == Severity::Error; });
}

std::string Diagnostics::render(const Sources& sources, bool colours) const {
  // Inlining finds mistakes in the order of the calls; a reader wants that of the text.
  std::vector<const Diagnostic*> ordered;
  std::set<std::tuple<Diag, unsigned, uint32_t, uint32_t>> seen;
  for (const Diagnostic& each : all_) {
    const SourceRange range = each.range;
    if (seen.emplace(each.id, range.file, range.begin, range.end).second || range.file == 0)
      ordered.push_back(&each);
  }
  std::stable_sort(ordered.begin(), ordered.end(), [](const Diagnostic* a, const Diagnostic* b) {
    return std::tie(a->range.file, a->range.begin) < std::tie(b->range.file, b->range.begin);
  });

  std::string text;
  Screen screen(text, colours);
  for (const Diagnostic* each : ordered) print(*each, sources, screen, colours);
  screen.flush();
  return text;
}

}  // namespace fal
