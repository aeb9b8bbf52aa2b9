// A generated program's run, from its command line to its exit status.
#include <fmt/format.h>

#include <csignal>
#include <iostream>
#include <utility>

#include "runtime/checkpoint/checkpoints.h"
#include "runtime/observe/monitor.h"
#include "runtime/program/session.h"
#include "runtime/program/stack.h"
#include "runtime/program/stats_json.h"

namespace fal::rt {
namespace {

int runRepeats(Session& session) {
  Stats& stats = session.stats;
  Context context(session);
  const int repeats = session.commandLine.options.repeat;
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

int64_t peakDeviceBytes(Session& session) {
  if (!session.partitions) return 0;
  size_t peak = 0;
  for (Device& device : session.partitions->devices()) peak = std::max(peak, device.memory().peak());
  return static_cast<int64_t>(peak);
}

int runSession(const Program& program, int argc, char** argv, Transport& transport) {
  if (transport.rank() != 0) std::cout.setstate(std::ios::failbit);  // The help is printed once.
  std::optional<CommandLine> commandLine = parseCommandLine(program.interface, argc, argv);
  if (!commandLine) return 0;
  commandLine->options.progress = transport.size() == 1 && Progress::isWanted();
  Session session(program, std::move(*commandLine), transport);
  const std::string& statsPath = session.commandLine.options.stats;
  std::optional<Destination> statsFile;
  if (!statsPath.empty() && session.leads()) statsFile.emplace(statsPath);

  if (!session.commandLine.options.checkpoint.empty())
    session.checkpoints = std::make_unique<Checkpoints>(session);

  const int status = runRepeats(session);
  if (!statsPath.empty()) {
    session.stats.peakDeviceBytes = peakDeviceBytes(session);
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

}  // namespace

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
