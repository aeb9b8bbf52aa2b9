#include "runtime/io/text/cell_writer.h"

#include <array>
#include <cmath>
#include <limits>
#include <type_traits>

#include "runtime/base/bytes.h"
#include "runtime/base/text.h"
#include "runtime/io/text/spelling.h"

namespace fal::rt {
namespace {

/// The shortest digits that read back, with an exponent only for very large and very small values.
template <class Real>
void appendReal(Real value, std::string& text) {
  if (std::isnan(value)) {
    text += "nan";
    return;
  }
  const double size = std::fabs(value);
  const bool plain = size == 0 || (size >= 1e-4 && size < 1e16);
  std::array<char, 40> digits;  // NOLINT(*-member-init): written before it is read
  const char* end = std::to_chars(digits.begin(), digits.end(), value,
                                  plain ? std::chars_format::fixed : std::chars_format::scientific)
                        .ptr;
  text.append(digits.data(), end - digits.data());
}

}  // namespace

bool isLargestInteger(ScalarType type, const void* address) {
  return withType(type, [&](auto zero) {
    using Value = decltype(zero);
    return std::is_integral_v<Value> && sizeof(Value) >= 4 &&
           loadAs<Value>(address) == std::numeric_limits<Value>::max();
  });
}

CellWriter CellWriter::forExtension(const std::string& extension, const Ids* ids) {
  if (extension == ".csv") return {ids, ',', true};
  if (extension == ".tsv") return {ids, '\t', true};
  return {ids, ' ', false};
}

void CellWriter::protect(std::string& text, size_t start) const {
  if (forSpreadsheet() && isFormula(std::string_view(text).substr(start))) text.insert(start, 1, '\'');
  if (quotes) quoteField(text, start, separator);
}

void CellWriter::name(std::string_view name, std::string& text) const {
  text += name;
  protect(text, text.size() - name.size());
}

void CellWriter::point(int32_t index, std::string& text) const {
  if (index < 0) {
    text += "none";
    return;
  }
  const size_t start = text.size();
  appendId(ids, index, text);
  protect(text, start);
}

void CellWriter::value(ScalarType type, const void* address, std::string& text) const {
  if (type == ScalarType::Point) {
    point(loadAs<int32_t>(address), text);
  } else if (type == ScalarType::Edge && loadAs<int64_t>(address) < 0) {
    text += "none";
  } else if (type == ScalarType::Bool) {
    text += loadAs<uint8_t>(address) != 0 ? '1' : '0';
  } else if (isLargestInteger(type, address)) {
    text += "inf";
  } else {
    number(type, address, text);
  }
}

void CellWriter::number(ScalarType type, const void* address, std::string& text) {
  withType(type, [&](auto zero) {
    const auto stored = loadAs<decltype(zero)>(address);
    if constexpr (std::is_integral_v<decltype(zero)>) {
      appendNumber(+stored, text);
    } else {
      appendReal(stored, text);
    }
  });
}

}  // namespace fal::rt
