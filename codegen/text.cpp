#include "codegen/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace fal {

std::string stringLiteral(std::string_view text) {
  std::string literal = "\"";
  for (size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    if (c == '\n')
      literal += i + 1 < text.size() ? "\\n\"\n\"" : "\\n";
    else if (c == '"' || c == '\\')
      literal += {'\\', text[i]};
    else if (c < ' ' || c > '~')
      literal += fmt::format("\\{:03o}", c);
    else
      literal += text[i];
  }
  return literal + '"';
}

std::string commentText(std::string line) {
  std::replace_if(
      line.begin(), line.end(), [](unsigned char c) { return c < ' ' || c == '\\'; }, ' ');
  for (size_t at = 0; (at = line.find("??", at)) != std::string::npos;) line.insert(++at, " ");
  return line;
}

}  // namespace fal
