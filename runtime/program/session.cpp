#include "runtime/program/session.h"

#include <omp.h>

#include <filesystem>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/stopwatch.h"
#include "runtime/checkpoint/checkpoints.h"
#include "runtime/observe/monitor.h"
#include "runtime/partition/host_share.h"
#include "runtime/program/stack.h"
#include "runtime/storage/graph_data.h"

namespace fal::rt {
namespace {

std::unique_ptr<Monitor> monitorFor(const Program& program, const RunOptions& options, const Stats& stats,
                                    Transport& ranks) {
  const Monitor::Wishes wishes = {options.profile, options.trace, options.progress};
  return wishes.any() ? std::make_unique<Monitor>(wishes, program.lines, stats, ranks) : nullptr;
}

}  // namespace

std::string messageOf(const std::exception& error) {
  if (const auto* failure = dynamic_cast<const cl::Error*>(&error)) return describe(*failure);
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

Session::Session(const Program& description, CommandLine words, Transport& ranks)
    : program(description),
      commandLine(std::move(words)),
      monitor(monitorFor(description, commandLine.options, stats, ranks)),
      transport(monitor ? &monitor->transport() : &ranks),
      output(leads() ? commandLine.options.output : ""),
      stackLimit(lowestSafeStackAddress(description.frameBytes)) {
  const RunOptions& options = commandLine.options;
  if (options.largestMessage > 0) ranks.limitMessages(options.largestMessage);
  const std::string& method = options.partitions.method;
  if (leads() && !isPartitioner(method) && !std::filesystem::exists(method))
    throw Error("--partition takes auto, metis, range or a file, and there is no file '" + method + "'");
  omp_set_num_threads(options.devices.threads > 0 ? options.devices.threads : takeShareOfCores(ranks));
  useKernels(program.kernels, program.sites);
}

void Session::useKernels(const char* kernels, const Site* sites) {
  if (*kernels == '\0') return;
  if (drivers.count(kernels) == 0)
    for (Device& device : devices().devices()) device.require(Needs(kernels));
  driver = &drivers.try_emplace(kernels, devices(), kernels, sites, stats).first->second;
}

Partitions& Session::devices() {
  if (partitions) return *partitions;
  const Stopwatch stopwatch(stats.buildSeconds);
  DeviceOptions options = commandLine.options.devices;
  options.threads = omp_get_max_threads();
  partitions.emplace(
      takeShareOfDevices(commandLine.options.device, options.threads, program.kernels, *transport), options,
      commandLine.options.partitions, *transport);
  for (Device& device : partitions->devices()) {
    device.reportTo(monitor.get());
    device.memory().reportTo(monitor.get());
  }
  stats.devices = partitions->deviceCount();
  return *partitions;
}

Session::~Session() { abandonFiles(); }

void Session::abandonFiles() {
  for (const auto& [file, path] : std::exchange(openFiles, {})) std::fclose(file);
}

std::shared_ptr<GraphData> Session::load(const std::string& path, ScalarType weights, bool ratings) {
  const RunOptions& options = commandLine.options;
  return load(path, {weights, options.undirected, options.simple, options.format, options.columns, ratings,
                     [this](const std::string& file) { noteInput(file); }});
}

std::shared_ptr<GraphData> Session::load(const std::string& path, const ReadOptions& options) {
  const Timed timed(monitor.get(), [&] { monitor->beginLoading(path); });
  const Stopwatch stopwatch(stats.loadSeconds);
  noteInput(path);
  auto data = std::make_shared<GraphData>(readSlab(path, options, *transport), *transport, stats);
  data->origin = {path, options.ratings, ""};
  return data;
}

void Session::noteInput(const std::string& path) {
  if (checkpoints) checkpoints->noteInput(path);
}

std::shared_ptr<GraphData> Session::loadArgument(int parameter, ScalarType weights, bool ratings) {
  std::shared_ptr<GraphData>& loaded = loadedArguments[parameter];
  if (!loaded) loaded = load(std::get<std::string>(commandLine.arguments[parameter]), weights, ratings);
  // Without repeats, a graph that the program replaces can be freed.
  return commandLine.options.repeat == 1 ? std::move(loaded) : loaded;
}

void Session::closeFiles() {
  Context context(*this);
  while (!openFiles.empty()) context.close({program.interface.name, ""}, openFiles.begin()->first);
}

}  // namespace fal::rt
