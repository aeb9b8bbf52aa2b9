#include "runtime/tune/tuning.h"

#include <fmt/format.h>

#include <charconv>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "runtime/base/error.h"
#include "runtime/base/user_folders.h"
#include "runtime/device/stable_hash.h"
#include "runtime/io/write/output.h"

namespace fal::rt {
namespace {

namespace fs = std::filesystem;

constexpr int formatVersion = 1;

std::map<std::string, int64_t> parseParameters(const std::string& list) {
  std::map<std::string, int64_t> values;
  std::istringstream items(list);
  for (std::string item; std::getline(items, item, ',');) {
    const size_t equals = item.find('=');
    const char* last = item.data() + item.size();
    const auto [end, status] = std::from_chars(equals == std::string::npos ? last : &item[equals + 1], last,
                                               values[item.substr(0, equals)]);
    if (status != std::errc() || end != last)
      throw Error(fmt::format("FALC_PARAMETERS takes NAME=INTEGER,..., not '{}'", item));
  }
  return values;
}

}  // namespace

Tuning::Tuning(const cl::Device& device)
    : identity_(fmt::format("{}, {} compute units, {} {}", device.getInfo<CL_DEVICE_NAME>(),
                            device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
                            cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(),
                            device.getInfo<CL_DRIVER_VERSION>())),
      overrides_(parseParameters(environmentVariable("FALC_PARAMETERS"))) {
  if (const fs::path folder = tuningFolder(); !folder.empty())
    file_ = folder / fmt::format("{:016x}.json", stableHash(identity_));
  load();
}

void Tuning::load() {
  std::ifstream stream(file_);
  if (!stream) return;
  std::string problem = "is of another version";
  try {
    const nlohmann::json saved = nlohmann::json::parse(stream);
    if (saved.at("version") == formatVersion) {
      values_ = saved.at("values").get<decltype(values_)>();
      return;
    }
  } catch (const std::exception&) {
    problem = "is damaged";
  }
  fmt::print(stderr, "warning: {} {}, so the defaults serve; run `falc tune` again\n", file_.string(),
             problem);
}

int64_t Tuning::value(const std::string& name, int64_t fallback) const {
  for (const auto* values : {&overrides_, &values_})
    if (const auto found = values->find(name); found != values->end()) return found->second;
  return fallback;
}

fs::path Tuning::save() const {
  if (file_.empty()) throw Error("there is no folder to save the tuning in; set FALC_TUNING or HOME");
  std::error_code failure;
  fs::create_directories(file_.parent_path(), failure);
  if (failure)
    throw Error(fmt::format("cannot make {}: {}", file_.parent_path().string(), failure.message()));
  const nlohmann::json saved = {{"version", formatVersion}, {"device", identity_}, {"values", values_}};
  Output output(file_.string());
  output.write(saved.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  output.commit();
  return file_;
}

}  // namespace fal::rt
