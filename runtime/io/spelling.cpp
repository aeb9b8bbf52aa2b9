#include "runtime/io/spelling.h"

#include <algorithm>

#include "runtime/graph/numerals.h"

namespace fal::rt {

bool isFormula(std::string_view cell) {
  const size_t first = cell.find_first_not_of('\'');
  if (first == std::string_view::npos || isDigit(cell[first])) return false;
  return std::string_view("=+-@\t\r").find(cell[first]) != std::string_view::npos &&
         !plainInteger(cell.substr(first));
}

void quoteField(std::string& text, size_t start, char separator) {
  const std::string_view field = std::string_view(text).substr(start);
  // Every separator that the reader might pick counts, not only the one in use.
  const bool special = std::any_of(field.begin(), field.end(), [&](char c) {
    return c == separator || c == '"' || c == ',' || c == ';' || c == '|' || c == '\t' || c == '\n' ||
           c == '\r';
  });
  if (field.empty() ||
      !(special || field[0] == '#' || field[0] == '%' || field[0] == ' ' || field.back() == ' ')) {
    return;
  }
  std::string quoted = "\"";
  for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
  text.resize(start);
  text += quoted;
  text += '"';
}

}  // namespace fal::rt
