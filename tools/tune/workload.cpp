#include "tools/tune/workload.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "runtime/base/user_folders.h"
#include "runtime/device/group_settings.h"
#include "runtime/storage/tiles.h"
#include "tools/falc/failure.h"
#include "tools/tune/texts.h"

namespace fal::tune {
namespace {

namespace fs = std::filesystem;

/// Runs a program to its end, with FALC_PARAMETERS as given. If it fails, the error holds what it said.
void runChild(std::vector<std::string> words, const std::string& parameters, const fs::path& log) {
  std::vector<char*> arguments(words.size() + 1);
  std::transform(words.begin(), words.end(), arguments.begin(),
                 [](std::string& word) { return word.data(); });
  constexpr std::string_view name = "FALC_PARAMETERS=";
  std::string setting = std::string(name) + parameters;
  std::vector<char*> environment = {setting.data()};
  for (char** entry = environ; *entry != nullptr; ++entry)
    if (std::string_view(*entry).substr(0, name.size()) != name) environment.push_back(*entry);
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child = 0;
  const int failure =
      posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw rt::Error(fmt::format("cannot start {}: {}", words[0], std::strerror(failure)));
  int status = 0;
  const bool succeeded = waitpid(child, &status, 0) == child && status == 0;
  // Not an rt::Error, which the search would take for a choice that the device cannot run.
  if (ScratchFolder::interrupted()) throw Failure("interrupted");
  if (succeeded) return;
  std::ostringstream said;
  said << std::ifstream(log).rdbuf();
  throw rt::Error(
      fmt::format("{} failed: {}", words[0], said.str().substr(0, said.str().find_last_not_of('\n') + 1)));
}

}  // namespace

Workload::Workload(rt::Device& device, std::vector<std::string> deviceOptions, int scale)
    : device_(device), options_(std::move(deviceOptions)), folder_(fs::temp_directory_path()) {
  const fs::path programs = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path log = folder_.path() / "log";
  program_ = programs / "falc-tune-workload";
  if (!fs::exists(program_)) {
    const fs::path source = folder_.path() / "workload.fal";
    writeFile(source, workloadSource);
    program_ = folder_.path() / "workload";
    runChild({programs / "falc", "build", source, "-o", program_}, "", log);
  }
  const bool gpu = device.schedule() == rt::Schedule::Gpu;
  parameters_ = gpu ? rt::groupParameters(device) : std::vector{rt::tileParameter()};
  if (!gpu) options_.emplace_back("--sums-only");
  for (const std::string shape : {"social", gpu ? "road" : "uniform"}) {
    graphs_.push_back(folder_.path() / (shape + ".falg"));
    runChild({programs / "falc-graph", "generate", shape, std::to_string(scale), graphs_.back()}, "", log);
  }
}

rt::TuningSearch Workload::search() {
  return {device_.schedule() == rt::Schedule::Gpu ? "graph loops" : "sums over neighbours", parameters_,
          [this] { return seconds(); }};
}

/// The geometric mean over the graphs, so that each counts alike.
double Workload::seconds() {
  std::string values = rt::environmentVariable("FALC_PARAMETERS");
  for (const rt::TunedParameter& parameter : parameters_)
    values += fmt::format("{}{}={}", values.empty() || values.back() == ',' ? "" : ",", parameter.name,
                          device_.tuning().value(parameter.name, parameter.choices.front()));
  const fs::path stats = folder_.path() / "stats.json";
  double product = 1;
  for (const fs::path& graph : graphs_) {
    std::vector<std::string> words = {program_, graph, "--repeat", "4", "--stats", stats};
    words.insert(words.end(), options_.begin(), options_.end());
    runChild(words, values, folder_.path() / "log");
    const std::vector<double> times = nlohmann::json::parse(std::ifstream(stats)).at("run_seconds");
    product *= *std::min_element(times.begin(), times.end());
  }
  return std::pow(product, 1.0 / static_cast<double>(graphs_.size()));
}

}  // namespace fal::tune
