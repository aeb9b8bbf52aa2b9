#include "runtime/base/text.h"

#include <algorithm>

namespace fal::rt {

std::string_view trimmed(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string shown(std::string_view text) {
  constexpr size_t longest = 60;
  std::string result = "'";
  for (const char c : text.substr(0, longest)) result += static_cast<uint8_t>(c) < ' ' ? '?' : c;
  return result + (text.size() > longest ? "...'" : "'");
}

std::optional<std::string> plainInteger(std::string_view text) {
  const bool negative = startsWith(text, "-");
  if (negative || startsWith(text, "+")) text.remove_prefix(1);
  const auto takeDigits = [&text] {
    const std::string_view run =
        text.substr(0, std::find_if_not(text.begin(), text.end(), isDigit) - text.begin());
    text.remove_prefix(run.size());
    return run;
  };
  std::string digits(takeDigits());
  int64_t exponent = 0;
  if (startsWith(text, ".")) {
    text.remove_prefix(1);
    const std::string_view fraction = takeDigits();
    digits += fraction;
    exponent -= static_cast<int64_t>(fraction.size());
  }
  if (digits.empty()) return std::nullopt;
  if (!text.empty()) {
    if (text[0] != 'e' && text[0] != 'E') return std::nullopt;
    const auto power = parseExactly<int8_t>(text.substr(startsWith(text.substr(1), "+") ? 2 : 1));
    if (!power) return std::nullopt;
    exponent += *power;
  }
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return "0";
  for (; exponent < 0; ++exponent) {
    if (digits.back() != '0') return std::nullopt;
    digits.pop_back();
  }
  digits.append(static_cast<size_t>(exponent), '0');
  return negative ? "-" + digits : digits;
}

}  // namespace fal::rt
