#include "runtime/device/kernel_source.h"

#include <algorithm>
#include <utility>

#include "runtime/base/error.h"

namespace fal::rt {
namespace {

std::string_view skeleton(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> files[] = {
#include "embedded_kernels.inc"
  };
  for (const auto& [fileName, text] : files)
    if (fileName == name) return text;
  throw Error("the kernels include '" + std::string(name) + "', which is not part of the runtime");
}

}  // namespace

std::string withSkeletons(std::string_view source) {
  constexpr std::string_view directive = "#include \"";
  std::string text;
  while (!source.empty()) {
    std::string_view line = source.substr(0, std::min(source.find('\n'), source.size() - 1) + 1);
    source.remove_prefix(line.size());
    if (line.substr(0, directive.size()) != directive) {
      text += line;
      continue;
    }
    line.remove_prefix(directive.size());
    text += withSkeletons(skeleton(line.substr(0, line.find('"'))));
  }
  return text;
}

}  // namespace fal::rt
