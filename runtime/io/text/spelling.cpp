#include "runtime/io/text/spelling.h"

#include <algorithm>

#include "runtime/base/text.h"

namespace fal::rt {

bool isFormula(std::string_view cell) {
  // Some spreadsheets trim a cell, and some take full-width signs for the usual ones.
  const size_t first = cell.find_first_not_of("' ");
  if (first == std::string_view::npos || isDigit(cell[first])) return false;
  cell.remove_prefix(first);
  if (cell[0] == '\xef') {
    const std::string_view sign = cell.substr(0, 3);
    return sign == "\uff1d" || sign == "\uff0b" || sign == "\uff0d" || sign == "\uff20";
  }
  return std::string_view("=+-@\t\r\n").find(cell[0]) != std::string_view::npos && !plainInteger(cell);
}

std::string_view withoutApostrophe(std::string_view cell) {
  return cell.substr(startsWith(cell, "'") && isFormula(cell) ? 1 : 0);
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
