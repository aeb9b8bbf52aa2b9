#include "runtime/program/session.h"

#include <fmt/format.h>
#include <omp.h>

#include <csignal>
#include <filesystem>
#include <iostream>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/stopwatch.h"
#include "runtime/checkpoint/checkpoints.h"
#include "runtime/driver/graph_data.h"
#include "runtime/observe/monitor.h"
#include "runtime/partition/host_share.h"
#include "runtime/program/stack.h"
#include "runtime/program/stats_json.h"

namespace fal::rt {
namespace {

int runRepeats(Session& session) {
  Stats& stats = session.stats;
  Context context(session);
  const int repeats = session.program.interface.typedMain ? session.commandLine.options.repeat : 1;
  int status = 0;
  for (int repeat = 1; repeat <= repeats; ++repeat) {
    session.lastRepeat = repeat == repeats;
    stats.rounds = stats.launches = stats.bytesSent = stats.exchanges = stats.messages = 0;
    // The ranks start a repeat together, and it lasts until the last has ended.
    session.transport->barrier();
    const double start = wallSeconds() - overheadSeconds(stats);
    try {
      status = session.program.main(context);
    } catch (const Quit& quit) {
      if (quit.status != 0 && session.lastRepeat) throw;
      status = quit.status;
    }
    session.transport->barrier();
    stats.runSeconds.push_back(wallSeconds() - overheadSeconds(stats) - start);
    session.closeFiles();
  }
  return status;
}

int runSession(const Program& program, int argc, char** argv, Transport& transport) {
  if (transport.rank() != 0) std::cout.setstate(std::ios::failbit);  // The help is printed once.
  std::optional<CommandLine> commandLine = parseCommandLine(program.interface, argc, argv);
  if (!commandLine) return 0;
  commandLine->options.progress = transport.size() == 1 && Progress::isWanted();
  Session session(program, std::move(*commandLine), transport);
  const std::string& statsPath = session.commandLine.options.stats;
  std::optional<Output> statsFile;
  if (!statsPath.empty() && session.leads()) statsFile.emplace(statsPath);

  if (!session.commandLine.options.checkpoint.empty())
    session.checkpoints = std::make_unique<Checkpoints>(session);

  const int status = runRepeats(session);
  if (!statsPath.empty()) {
    for (size_t i = 0; session.partitions && i < session.devices().devices().size(); ++i)
      session.stats.peakDeviceBytes =
          std::max<int64_t>(session.stats.peakDeviceBytes,
                            static_cast<int64_t>(session.devices().devices()[i].memory().peak()));
    addOtherRanks(session.stats, transport);
  }
  if (session.monitor) session.monitor->makeWay(false);
  session.output.commit();
  if (session.monitor) session.monitor->report();
  if (statsFile) {
    statsFile->write(statsJson(session.stats));
    statsFile->commit();
  }
  if (session.checkpoints) session.checkpoints->discard();
  return status;
}

int runAndReport(const Program& program, int argc, char** argv, std::unique_ptr<Transport> (*connect)()) {
  std::unique_ptr<Transport> transport;
  std::string message;
  try {
    transport = connect();
    int status = 0;
    try {
      status = runSession(program, argc, argv, *transport);
    } catch (const Quit& quit) {
      status = quit.status;
    }
    transport->finish();
    return status;
  } catch (const std::exception& error) {
    message = messageOf(error);
  }
  std::fflush(stdout);
  if (transport) transport->handOverFailure(message);
  fmt::print(stderr, "{}: error: {}\n", program.interface.name, message);
  if (transport) transport->endAll(1);
  return 1;
}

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
  return load(path, {weights, options.undirected, options.simple, options.format, options.columns, ratings});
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
  // After the last repeat has it, a graph that the program replaces can be freed.
  return lastRepeat && commandLine.options.repeat == 1 ? std::move(loaded) : loaded;
}

void Session::closeFiles() {
  Context context(*this);
  while (!openFiles.empty()) context.close({program.interface.name, ""}, openFiles.begin()->first);
}

int runProgram(const Program& program, int argc, char** argv, std::unique_ptr<Transport> (*connect)()) {
  // A closed pipe, or a file past its limit, is then a failed write, with a message.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  try {
    return withStackFor(program.frameBytes, [&] { return runAndReport(program, argc, argv, connect); });
  } catch (const std::bad_alloc&) {
    fmt::print(stderr, "{}: error: out of memory\n", program.interface.name);
    return 1;
  }
}

}  // namespace fal::rt
