#include "runtime/io/text/weight_parser.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace fal::rt {
namespace {

[[noreturn]] void refuse(std::string_view text, const char* cause) {
  throw Error("the weight " + shown(text) + " " + cause);
}

/// Whether `text` is like 1,234 with this mark: a fraction to some, and a thousand to others.
bool mayGroupThousands(std::string_view text, char mark) {
  if (startsWith(text, "-")) text.remove_prefix(1);
  const size_t place = text.find(mark);
  return place >= 1 && place <= 3 && text.size() == place + 4 && text[0] != '0' &&
         std::count_if(text.begin(), text.end(), isDigit) == static_cast<int>(place) + 3;
}

/// Respells a number as std::from_chars takes it.
std::string respelled(std::string_view text) {
  constexpr std::string_view typographicMinus = "\xe2\x88\x92";
  std::string plain(trimmed(text));
  if (startsWith(plain, typographicMinus)) plain.replace(0, typographicMinus.size(), "-");
  if (startsWith(plain, "+") && !startsWith(plain, "+-")) plain.erase(0, 1);
  // Fortran writes the exponent of a double with a D.
  for (char& c : plain) {
    if (c == ',') c = '.';
    if (c == 'D' || c == 'd') c = 'e';
  }
  return plain;
}

/// The value as near as the widest type comes, to say what is wrong with it.
long double roughValue(std::string_view original, const std::string& plain) {
  const auto value = parseExactly<long double>(plain);
  // Thousands may be set off by apostrophes or by spaces, no-break ones too.
  const bool spaced =
      std::any_of(original.begin(), original.end(), isDigit) &&
      original.find_first_not_of("-0123456789,.' \xc2\xa0\xe2\x80\xaf") == std::string_view::npos &&
      original.find_first_of("' \xa0\xaf") != std::string_view::npos;
  if (!value && (spaced || original.find_first_of(",.") != original.find_last_of(",."))) {
    refuse(original, "is not a number; write it without marks between the thousands");
  }
  if (!value)
    refuse(original, "is not a number; if the weights are in another column, name it with --columns");
  if (std::isnan(*value)) refuse(original, "is not a number (NaN)");
  return *value;
}

template <class Weight>
bool parsePlain(std::string_view text, Weight& value) {
  if constexpr (std::is_floating_point_v<Weight>) {
    const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
    return result.ec == std::errc() && result.ptr == text.data() + text.size() && !std::isnan(value);
  } else {
    const auto whole = parseInteger<std::conditional_t<std::is_same_v<Weight, bool>, uint8_t, Weight>>(text);
    value = static_cast<Weight>(whole.value_or(0));
    return whole == value;
  }
}

template <class Weight>
Weight parseUnusual(std::string_view text, DecimalMark mark) {
  if (mark == DecimalMark::Point && mayGroupThousands(text, ',')) {
    refuse(text,
           "may have a decimal comma or a thousands mark; write it with a decimal point or with no mark");
  }
  const std::string plain = respelled(text);
  if (Weight value{}; parsePlain(plain, value)) return value;
  const long double rough = roughValue(text, plain);
  if constexpr (std::is_integral_v<Weight>) {
    if (std::isinf(rough) && sizeof(Weight) >= 4 && rough > 0) return std::numeric_limits<Weight>::max();
    if (std::isfinite(rough) && !plainInteger(plain) && std::fabs(rough) < 1e19L) {
      refuse(text, "is not a whole number, but the program's weights are integers; use Graph<double>");
    }
  } else if (std::fabs(rough) < 1) {
    return static_cast<Weight>(rough);
  }
  refuse(text, "is out of range for the program's weight type; use a wider one");
}

}  // namespace

void parseWeight(std::string_view text, ScalarType type, DecimalMark mark, void* to) {
  if (mark == DecimalMark::Comma && mayGroupThousands(text, '.')) {
    refuse(text, "may have a thousands mark, since others have decimal commas; write it with no point");
  }
  withType(type, [&](auto zero) {
    using Weight = decltype(zero);
    // Most weights are small whole numbers, which need no rounding.
    constexpr size_t exactDigits = 7;
    uint32_t whole = 0;
    bool small = sizeof(Weight) >= 4 && !text.empty() && text.size() <= exactDigits;
    for (size_t i = 0; small && i < text.size(); ++i) {
      small = isDigit(text[i]);
      whole = whole * 10 + (text[i] - '0');
    }
    auto value = static_cast<Weight>(whole);
    if (!small && !parsePlain(text, value)) value = parseUnusual<Weight>(text, mark);
    std::memcpy(to, &value, sizeof value);
  });
}

void negateWeight(ScalarType type, void* at) {
  withType(type, [&](auto zero) {
    using Weight = decltype(zero);
    auto weight = loadAs<Weight>(at);
    if constexpr (std::is_integral_v<Weight>) {
      const bool fits = std::is_signed_v<Weight> ? weight != std::numeric_limits<Weight>::min() : weight == 0;
      if (!fits)
        refuse(std::to_string(weight), "has a mirror image that the program's weight type cannot hold");
    }
    weight = static_cast<Weight>(0 - weight);
    std::memcpy(at, &weight, sizeof weight);
  });
}

bool looksNumeric(std::string_view text) {
  return std::any_of(text.begin(), text.end(), isDigit) &&
         (parseExactly<double>(text) ||
          (text.find_first_of("dD") == std::string_view::npos && parseExactly<double>(respelled(text))));
}

}  // namespace fal::rt
