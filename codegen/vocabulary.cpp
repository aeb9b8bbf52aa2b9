#include "codegen/vocabulary.h"

#include <llvm/ADT/STLExtras.h>

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace fal::codegen {
namespace {

/// Fit for a comment, in ASCII, which is all that an OpenCL compiler must take.
std::string plain(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c > '~'; }, ' ');
  text = commentText(std::move(text));
  return text.erase(text.find_last_not_of(' ') + 1);
}

}  // namespace

std::string Vocabulary::fresh(const std::string& wanted) {
  std::string stem = wanted;
  std::replace_if(
      stem.begin(), stem.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  if (stem.empty() || std::isalpha(static_cast<unsigned char>(stem.front())) == 0) stem = "v" + stem;
  for (int& count = counts_[stem];;) {
    std::string name = stem + (++count > 1 ? std::to_string(count) : "") + "_";
    if (taken_.insert(name).second) return name;
  }
}

const std::string& Vocabulary::nameOf(const void* owner, const std::string& wanted) {
  std::string& name = names_[owner];
  if (name.empty()) name = fresh(wanted);
  return name;
}

int Vocabulary::site(SourceRange range, const std::string& format, int graphBinding) {
  std::string place = "in a parallel loop";
  if (range.file != 0) {
    const SourcePosition position = sources_.position(range);
    place = fmt::format("{}:{}:{}", position.path, position.line, position.column);
  }
  const auto [entry, isNew] = siteNumbers_.emplace(std::tuple(place, format, graphBinding), sites_.size());
  if (isNew) sites_.push_back({place, format, graphBinding});
  return entry->second;
}

std::string Vocabulary::wordsOfLine(SourceRange range) const {
  std::string text(range.file != 0 ? sources_.lineText(range) : "");
  text.erase(std::min(text.find("//"), text.size()));
  llvm::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
  return text;
}

std::string Vocabulary::place(SourceRange range) const {
  if (range.file == 0) return "added by falc";
  const SourcePosition position = sources_.position(range);
  return fmt::format("{}:{}", plain(std::filesystem::path(position.path).filename().string()), position.line);
}

std::string Vocabulary::placeAndLine(SourceRange range) const {
  constexpr size_t longest = 100;
  if (range.file == 0) return place(range);
  return place(range) + plain(": " + std::string(sources_.lineText(range).substr(0, longest)));
}

}  // namespace fal::codegen
