#include "runtime/driver/failure.h"

#include <fmt/printf.h>

#include <cstring>
#include <string>

#include "runtime/base/error.h"
#include "runtime/ids/ids.h"

namespace fal::rt {
namespace {

std::string formatted(const std::string& conversion, int64_t operand, const Ids* ids) {
  if (conversion.back() == 's') {
    std::string id = operand < 0 ? "none" : "";
    if (operand >= 0) ids->append(static_cast<int32_t>(operand), id);
    return fmt::sprintf(conversion, id);
  }
  if (std::strchr("aAeEfFgG", conversion.back()) == nullptr) return fmt::sprintf(conversion, operand);
  double value = 0;
  std::memcpy(&value, &operand, sizeof value);
  return fmt::sprintf(conversion, value);
}

}  // namespace

std::string textAt(const Site& site, const int64_t* operands, const Ids* ids) {
  std::string message;
  for (const char* at = site.format; *at != '\0'; ++at) {
    if (*at != '%' || *++at == '%') {
      message += *at;
      continue;
    }
    std::string conversion = "%";
    for (; std::strchr("diuxXocsaAeEfFgG", *at) == nullptr; ++at)
      conversion += *at == '*' ? std::to_string(*operands++) : std::string(1, *at);
    message += formatted(conversion + *at, *operands++, ids);
  }
  return message;
}

void failAt(const Site& site, const int64_t* operands, const Ids* ids) {
  throw Error(site.place + (": " + textAt(site, operands, ids)));
}

}  // namespace fal::rt
