#include "compiler/sema/formats.h"

#include <algorithm>
#include <string_view>

namespace fal::sema {

std::vector<FormatPiece> splitFormat(const std::string& format, bool scanning, std::string& problem) {
  // As in C, a format ends at its first null character.
  std::string_view rest = format.c_str();
  const auto take = [&](size_t count) {
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return std::string(taken);
  };
  const auto takeAll = [&](const char* characters) { return take(rest.find_first_not_of(characters)); };
  const auto takeIf = [&](char character) { return take(!rest.empty() && rest[0] == character ? 1 : 0); };
  const auto takeNumber = [&] {
    return rest.substr(0, 1) == "*" && !scanning ? take(1) : takeAll("0123456789");
  };

  std::vector<FormatPiece> pieces(1);
  while (pieces.back().text += take(rest.find('%')), !rest.empty()) {
    FormatPiece& piece = pieces.back();
    take(1);
    if (!takeIf('%').empty()) {
      piece.text += "%%";
      continue;
    }
    piece.options = scanning ? takeIf('*') : takeAll("-+ #0");
    piece.options += takeNumber();
    if (!scanning && !takeIf('.').empty()) piece.options += "." + takeNumber();
    takeAll("hlLzjt");
    piece.conversion = take(1);
    if (scanning && piece.conversion == "[") {
      const size_t close = rest.find(']', rest.substr(0, 1) == "^" ? 2 : 1);
      piece.conversion = close == std::string_view::npos ? "" : "[" + take(close + 1);
    }
    if (!piece.isAmong(scanning ? "diuxXofFeEgGaAcs[" : "diuxXofFeEgGaAcs")) {
      problem = piece.conversion.empty() ? "the format ends inside a conversion"
                                         : "unknown conversion '%" + piece.conversion + "' in the format";
      return {};
    }
    pieces.emplace_back();
  }
  return pieces;
}

std::string literalFormat(const std::string& text) {
  std::string format;
  for (const char character : text) format.append(character == '%' ? 2 : 1, character);
  return format;
}

}  // namespace fal::sema
