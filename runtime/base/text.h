// Strings, and numbers as people write them.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace fal::rt {

constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

inline bool isDigit(char c) { return c >= '0' && c <= '9'; }

inline bool startsWith(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

inline bool endsWith(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

std::string_view trimmed(std::string_view text);
std::string lowerCase(std::string_view text);
/// Text in quotes for a message, shortened and with control characters made visible.
std::string shown(std::string_view text);

/// The value, if `std::from_chars` takes all of `text`.
template <class Number>
std::optional<Number> parseExactly(std::string_view text) {
  Number value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

/// The plain spelling of a whole number of any size: `7` for `007`, `+7`, `7.0` and `0.7e1`.
std::optional<std::string> plainInteger(std::string_view text);

/// A whole number in any spelling, if it fits. It never passes through a floating type.
template <class Integer>
std::optional<Integer> parseInteger(std::string_view text) {
  if (const auto value = parseExactly<Integer>(text)) return value;
  const auto plain = plainInteger(text);
  return plain ? parseExactly<Integer>(*plain) : std::nullopt;
}

template <class Number>
void appendNumber(Number value, std::string& text) {
  char digits[32];  // NOLINT(*-avoid-c-arrays)
  text.append(digits, std::to_chars(digits, digits + sizeof digits, value).ptr - digits);
}

}  // namespace fal::rt
