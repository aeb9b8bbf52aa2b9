#include "runtime/program/session.h"

#include <fmt/format.h>
#include <omp.h>
#include <pthread.h>

#include <csignal>
#include <functional>
#include <future>

#include "runtime/base/error.h"
#include "runtime/base/stopwatch.h"
#include "runtime/driver/graph_data.h"
#include "runtime/io/read_graph.h"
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
    stats.rounds = stats.launches = stats.bytesSent = 0;
    const double start = wallSeconds() - overheadSeconds(stats);
    try {
      status = session.program.main(context);
    } catch (const Quit& quit) {
      if (quit.status != 0 && session.lastRepeat) throw;
      status = quit.status;
    }
    stats.runSeconds.push_back(wallSeconds() - overheadSeconds(stats) - start);
    session.closeFiles();
  }
  return status;
}

int runSession(const Program& program, int argc, char** argv) {
  std::optional<CommandLine> commandLine = parseCommandLine(program.interface, argc, argv);
  if (!commandLine) return 0;
  Session session(program, std::move(*commandLine));
  const std::string& statsPath = session.commandLine.options.stats;
  std::optional<Output> statsFile;
  if (!statsPath.empty()) statsFile.emplace(statsPath);

  const int status = runRepeats(session);
  session.output.commit();
  if (statsFile) {
    statsFile->write(statsJson(session.stats));
    statsFile->commit();
  }
  return status;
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

Session::Session(const Program& description, CommandLine words)
    : program(description),
      commandLine(std::move(words)),
      output(commandLine.options.output),
      stackLimit(lowestSafeStackAddress(description.frameBytes)) {
  const int threads = commandLine.options.devices.threads;
  omp_set_num_threads(threads > 0 ? threads : omp_get_num_procs());
  if (*program.kernels != '\0') driver.emplace(devices(), program.kernels, program.sites, stats);
}

Partitions& Session::devices() {
  if (partitions) return *partitions;
  const Stopwatch stopwatch(stats.buildSeconds);
  DeviceOptions options = commandLine.options.devices;
  options.threads = omp_get_max_threads();
  partitions.emplace(chooseDevices(commandLine.options.device, options.threads, program.kernels), options,
                     *transport);
  for (Device& device : partitions->devices()) device.require(Needs(program.kernels));
  stats.devices = 1;
  return *partitions;
}

Session::~Session() {
  for (const auto& [file, path] : openFiles) std::fclose(file);
}

std::shared_ptr<GraphData> Session::load(const std::string& path, ScalarType weights) {
  const Stopwatch stopwatch(stats.loadSeconds);
  const RunOptions& options = commandLine.options;
  return std::make_shared<GraphData>(
      readGraph(path, {weights, options.undirected, options.simple, options.format, options.columns}), stats);
}

std::shared_ptr<GraphData> Session::loadArgument(int parameter, ScalarType weights) {
  std::shared_ptr<GraphData>& loaded = loadedArguments[parameter];
  if (!loaded) loaded = load(std::get<std::string>(commandLine.arguments[parameter]), weights);
  // After the last repeat has it, a graph that the program replaces can be freed.
  return lastRepeat && commandLine.options.repeat == 1 ? std::move(loaded) : loaded;
}

void Session::closeFiles() {
  Context context(*this);
  while (!openFiles.empty()) context.close({program.interface.name, ""}, openFiles.begin()->first);
}

int runProgram(const Program& program, int argc, char** argv) {
  // A closed pipe is then a failed write, with a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::string message;
  try {
    return withStackFor(program.frameBytes, [&] { return runSession(program, argc, argv); });
  } catch (const Quit& quit) {
    return quit.status;
  } catch (const cl::Error& error) {
    message = describe(error);
  } catch (const std::bad_alloc&) {
    message = "out of memory";
  } catch (const std::exception& error) {
    message = error.what();
  }
  std::fflush(stdout);
  fmt::print(stderr, "{}: error: {}\n", program.interface.name, message);
  return 1;
}

}  // namespace fal::rt
