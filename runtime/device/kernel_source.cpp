#include "runtime/device/kernel_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <sstream>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/device/stable_hash.h"

namespace fal::rt {
namespace {

std::optional<std::string_view> embedded(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> files[] = {
#include "embedded_kernels.inc"
  };
  for (const auto& [fileName, text] : files)
    if (fileName == name) return text;
  return std::nullopt;
}

std::string_view skeleton(std::string_view name, Schedule schedule) {
  if (const auto own = embedded(fmt::format("{}_{}", nameOf(schedule), name))) return *own;
  if (const auto common = embedded(name)) return *common;
  throw Error(fmt::format("the kernels include '{}', which is not part of the runtime", name));
}

}  // namespace

std::string withSkeletons(std::string_view source, Schedule schedule) {
  std::string text;
  constexpr std::string_view directive = "#include \"";
  while (!source.empty()) {
    std::string_view line = source.substr(0, std::min(source.find('\n'), source.size() - 1) + 1);
    source.remove_prefix(line.size());
    if (line.substr(0, directive.size()) != directive) {
      text += line;
      continue;
    }
    line.remove_prefix(directive.size());
    text += withSkeletons(skeleton(line.substr(0, line.find('"')), schedule), schedule);
  }
  return text;
}

std::string completeSource(const KernelLibrary& library, Schedule schedule) {
  std::string text;
  std::string ending = "\n";
  std::istringstream words(fmt::format("-DFAL_SCHEDULE_GPU={:d} -DFAL_SCHEDULE_FPGA={:d} {}",
                                       schedule == Schedule::Gpu, schedule == Schedule::Fpga,
                                       library.options));
  for (std::string word; words >> word;) {
    const size_t equals = word.find('=');
    const std::string name = word.substr(2, equals - 2);
    text += fmt::format("#define {} {}\n", name, equals == std::string::npos ? "1" : word.substr(equals + 1));
    ending += fmt::format("#undef {}\n", name);
  }
  return text + withSkeletons("#include \"device.cl\"\n" + library.source, schedule) + ending;
}

std::string fingerprintKernel(const KernelLibrary& library) {
  return fmt::format("falc_{:016x}", stableHash(completeSource(library, Schedule::Fpga)));
}

std::string offlineSource(const std::vector<KernelLibrary>& libraries) {
  std::string text = "// Written by falc emit: every kernel that the program may need.\n";
  for (const KernelLibrary& library : libraries)
    text += fmt::format("{}\nFAL_SERIAL_KERNEL __kernel void {}(__global int* made) {{ *made = 1; }}\n\n",
                        completeSource(library, Schedule::Fpga), fingerprintKernel(library));
  return text;
}

}  // namespace fal::rt
