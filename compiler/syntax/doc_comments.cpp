#include "compiler/syntax/doc_comments.h"

#include <llvm/ADT/StringRef.h>

namespace fal::syntax {
namespace {

/// The lines at the start of `text` that begin with `marker`, without it.
std::string markedLines(llvm::StringRef text, llvm::StringRef marker, char separator) {
  std::string doc;
  while ((text = text.ltrim(" \t")).consume_front(marker)) {
    text.consume_front(" ");
    const auto [line, rest] = text.split('\n');
    doc += line.rtrim().str() + separator;
    text = rest;
  }
  return llvm::StringRef(doc).trim().str();
}

}  // namespace

std::string docBefore(const Sources& sources, SourceRange range) {
  const llvm::StringRef before =
      llvm::StringRef(sources.text(range.file)).take_front(range.begin).rtrim(" \t");
  if (!before.endswith("\n")) return {};
  size_t first = before.size();
  while (first > 0) {
    const size_t previous = before.take_front(first - 1).rfind('\n') + 1;
    const llvm::StringRef line = before.slice(previous, first).ltrim();
    if (!line.startswith("///") || line.startswith("///<")) break;
    first = previous;
  }
  return markedLines(before.drop_front(first), "///", '\n');
}

std::string docAfter(const Sources& sources, SourceRange range) {
  return markedLines(llvm::StringRef(sources.text(range.file)).drop_front(range.end).ltrim(" \t\r\n,){"),
                     "///<", ' ');
}

std::string docOfFile(const Sources& sources, unsigned file) {
  return markedLines(llvm::StringRef(sources.text(file)).ltrim(), "///", '\n');
}

}  // namespace fal::syntax
