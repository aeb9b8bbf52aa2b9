#include "runtime/program/session.h"

#include <fmt/format.h>
#include <omp.h>
#include <pthread.h>

#include <csignal>
#include <filesystem>
#include <functional>
#include <future>
#include <iostream>

#include "runtime/base/error.h"
#include "runtime/base/stopwatch.h"
#include "runtime/driver/graph_data.h"
#include "runtime/partition/host_share.h"
#include "runtime/program/stats_json.h"

namespace fal::rt {
namespace {

/// The time that `run_seconds` leaves out.
double overheadSeconds(const Stats& stats) {
  return stats.loadSeconds + stats.buildSeconds + stats.prepareSeconds + stats.outputSeconds;
}

constexpr size_t stackForRuntime = size_t{512} << 10;

uintptr_t lowestSafeStackAddress(size_t frameBytes) {
  const size_t reserve = stackForRuntime + frameBytes;
  pthread_attr_t attributes;
  void* lowest = nullptr;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<uintptr_t>(lowest) + std::min(reserve, size / 2);
}

int runRepeats(Session& session) {
  Stats& stats = session.stats;
  Context context(session);
  const int repeats = session.program.interface.typedMain ? session.commandLine.options.repeat : 1;
  int status = 0;
  for (int repeat = 1; repeat <= repeats; ++repeat) {
    session.lastRepeat = repeat == repeats;
    stats.rounds = stats.launches = stats.bytesSent = stats.exchanges = stats.messages = 0;
    // The ranks start a repeat together, and it lasts until the last has ended.
    session.transport->gathered(0);
    const double start = wallSeconds() - overheadSeconds(stats);
    try {
      status = session.program.main(context);
    } catch (const Quit& quit) {
      if (quit.status != 0 && session.lastRepeat) throw;
      status = quit.status;
    }
    session.transport->gathered(0);
    stats.runSeconds.push_back(wallSeconds() - overheadSeconds(stats) - start);
    session.closeFiles();
  }
  return status;
}

int runSession(const Program& program, int argc, char** argv, Transport& transport) {
  if (transport.rank() != 0) std::cout.setstate(std::ios::failbit);  // The help is printed once.
  std::optional<CommandLine> commandLine = parseCommandLine(program.interface, argc, argv);
  if (!commandLine) return 0;
  Session session(program, std::move(*commandLine), transport);
  const std::string& statsPath = session.commandLine.options.stats;
  std::optional<Output> statsFile;
  if (!statsPath.empty() && session.leads()) statsFile.emplace(statsPath);

  const int status = runRepeats(session);
  if (!statsPath.empty()) {
    for (size_t i = 0; session.partitions && i < session.devices().devices().size(); ++i)
      session.stats.peakDeviceBytes =
          std::max<int64_t>(session.stats.peakDeviceBytes,
                            static_cast<int64_t>(session.devices().devices()[i].memory().peak()));
    addOtherRanks(session.stats, transport);
  }
  session.output.commit();
  if (statsFile) {
    statsFile->write(statsJson(session.stats));
    statsFile->commit();
  }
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
  } catch (const cl::Error& error) {
    message = describe(error);
  } catch (const std::bad_alloc&) {
    message = "out of memory";
  } catch (const std::exception& error) {
    message = error.what();
  }
  std::fflush(stdout);
  if (transport) transport->handOverFailure(message);
  fmt::print(stderr, "{}: error: {}\n", program.interface.name, message);
  if (transport) transport->endAll(1);
  return 1;
}

/// Runs `task` on a stack with room for frames of this size.
int withStackFor(size_t frameBytes, const std::function<int()>& task) {
  if (frameBytes < stackForRuntime) return task();
  constexpr size_t usualStack = size_t{8} << 20;
  std::packaged_task<int()> packaged(task);
  const auto start = [](void* job) -> void* {
    (*static_cast<std::packaged_task<int()>*>(job))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, usualStack + 2 * frameBytes);
  pthread_t thread{};
  const int failure = pthread_create(&thread, &attributes, start, &packaged);
  pthread_attr_destroy(&attributes);
  if (failure != 0) throw std::bad_alloc();
  pthread_join(thread, nullptr);
  return packaged.get_future().get();
}

}  // namespace

Session::Session(const Program& description, CommandLine words, Transport& ranks)
    : program(description),
      commandLine(std::move(words)),
      transport(&ranks),
      output(leads() ? commandLine.options.output : ""),
      stackLimit(lowestSafeStackAddress(description.frameBytes)) {
  const RunOptions& options = commandLine.options;
  if (options.largestMessage > 0) ranks.limitMessages(options.largestMessage);
  const std::string& method = options.partitions.method;
  if (leads() && !isPartitioner(method) && !std::filesystem::exists(method))
    throw Error("--partition takes auto, metis, range or a file, and there is no file '" + method + "'");
  omp_set_num_threads(options.devices.threads > 0 ? options.devices.threads : takeShareOfCores(ranks));
  if (*program.kernels != '\0') driver.emplace(devices(), program.kernels, program.sites, stats);
}

Partitions& Session::devices() {
  if (partitions) return *partitions;
  const Stopwatch stopwatch(stats.buildSeconds);
  DeviceOptions options = commandLine.options.devices;
  options.threads = omp_get_max_threads();
  partitions.emplace(takeShareOfDevices(commandLine.options.device, options.threads, program.kernels, *transport), options,
                     commandLine.options.partitions, *transport);
  for (Device& device : partitions->devices()) device.require(Needs(program.kernels));
  stats.devices = partitions->deviceCount();
  return *partitions;
}

Session::~Session() {
  for (const auto& [file, path] : openFiles) std::fclose(file);
}

std::shared_ptr<GraphData> Session::load(const std::string& path, ScalarType weights, bool ratings) {
  const Stopwatch stopwatch(stats.loadSeconds);
  const RunOptions& options = commandLine.options;
  return std::make_shared<GraphData>(
      readSlab(path, {weights, options.undirected, options.simple, options.format, options.columns, ratings},
               *transport),
      *transport, stats);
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
  // A closed pipe is then a failed write, with a message.
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return withStackFor(program.frameBytes, [&] { return runAndReport(program, argc, argv, connect); });
  } catch (const std::bad_alloc&) {
    fmt::print(stderr, "{}: error: out of memory\n", program.interface.name);
    return 1;
  }
}

}  // namespace fal::rt
