#include "runtime/checkpoint/checkpoints.h"

#include <fmt/format.h>
#include <sys/file.h>
#include <sysexits.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>

#include "runtime/base/bytes.h"
#include "runtime/checkpoint/variables.h"
#include "runtime/io/streams/destination.h"
#include "runtime/observe/monitor.h"
#include "runtime/program/session.h"

namespace fal::rt {
namespace {

constexpr const char* archiveName = "/state.falc";
constexpr const char* journalName = "/results.falc";
constexpr const char* lockName = "/lock.falc";

/// Signals belong to the process, not to a session.
volatile std::sig_atomic_t askedToStop = 0;

void catchStopSignals() {
  struct sigaction action {};
  action.sa_handler = [](int) { askedToStop = 1; };
  action.sa_flags = SA_RESTART;
  // The LLVM in an OpenCL driver takes signals over. It passes these two on, but would swallow SIGUSR1.
  for (const int signal : {SIGTERM, SIGUSR2}) sigaction(signal, &action, nullptr);
}

}  // namespace

Checkpoints::Checkpoints(Session& session)
    : session_(session),
      folder_(session.commandLine.options.checkpoint),
      lock_(nullptr, std::fclose),
      lastSave_(wallSeconds()) {
  if (session.program.savePoints.names[0] != nullptr) catchStopSignals();
  std::string archive;
  if (session.leads()) {
    claimFolder();
    archive = readArchive(folder_ + archiveName).value_or("");
  }
  session.transport->broadcast(archive);
  if (!archive.empty()) adopt(archive);
  const std::vector<Parameter>& parameters = session.program.interface.parameters;
  for (size_t i = 0; i < parameters.size(); ++i)
    if (parameters[i].kind == Parameter::Kind::File)
      noteInput(std::get<std::string>(session.commandLine.arguments[i]));
  if (session.leads()) journal_.emplace(folder_ + journalName, found_["results"], session.output);
}

Checkpoints::~Checkpoints() {
  if (writing_.valid()) writing_.wait();
}

void Checkpoints::claimFolder() {
  std::error_code failure;
  std::filesystem::create_directories(folder_, failure);
  if (!failure) lock_.reset(std::fopen((folder_ + lockName).c_str(), "ae"));
  if (!lock_)
    throw Error(
        fmt::format("--checkpoint {}: {}", folder_, failure ? failure.message() : std::strerror(errno)));
  // A run that has just been killed may take a moment to go. Not every file system has locks.
  for (int tries = 0; flock(fileno(lock_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; ++tries) {
    if (tries == 300) throw Error(fmt::format("--checkpoint {}: another run is using this folder", folder_));
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

std::string Checkpoints::arguments() const {
  const CommandLine& line = session_.commandLine;
  const RunOptions& options = line.options;
  std::string text = fmt::format("{} {} ", options.undirected, options.simple);
  // The results so far are in the format that the extension chose.
  for (const std::string& word : {options.format, options.columns, formatExtension(options.output)})
    appendList(word, text);
  for (size_t i = 1; i < line.words.size(); ++i) appendList(line.words[i], text);
  for (const Argument& argument : line.arguments)
    std::visit(
        [&](const auto& value) {
          if constexpr (std::is_same_v<decltype(value), const std::monostate&>)
            text += '-';
          else
            appendList(fmt::format("{}", value), text += '+');
        },
        argument);
  return text;
}

void Checkpoints::refuse(const std::string& what) const {
  throw Error(fmt::format("{} has a checkpoint {}; name another folder, or remove this one to start afresh",
                          folder_, what));
}

void Checkpoints::adopt(const std::string& archive) {
  found_ = entriesOf(archive);
  const SavePoints& points = session_.program.savePoints;
  if (found_["program"] != points.fingerprint) refuse("of another program");
  if (found_["arguments"] != arguments()) refuse("of a run with other arguments");
  if (session_.leads())
    if (const std::string changed = inputs_.firstChanged(found_["inputs"]); !changed.empty())
      refuse("of a run in which " + changed + " was different");
  for (int i = 0; points.names[i] != nullptr; ++i)
    if (found_["place"] == points.names[i]) resumeAt_ = i + 1;
  if (resumeAt_ == 0)
    refuse("at a loop where this build of the program cannot go on (was only one built with -O0?)");
}

void Checkpoints::noteInput(const std::string& path) {
  if (session_.leads()) inputs_.note(path);
}

bool Checkpoints::due() {
  if (call_ != Call::None) return true;
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    awaitWriting();
  const bool late = session_.leads() && !writing_.valid() &&
                    wallSeconds() - lastSave_ >= session_.commandLine.options.checkpointSeconds;
  const std::vector<Call> calls = session_.transport->gathered(askedToStop != 0 ? Call::Signal
                                                               : late           ? Call::Time
                                                                                : Call::None);
  call_ = *std::max_element(calls.begin(), calls.end());
  return call_ != Call::None;
}

void Checkpoints::awaitWriting() {
  if (writing_.valid()) writing_.get();
}

void Checkpoints::pass(int savePoint, std::initializer_list<Saved> variables) {
  if (std::exchange(resumeAt_, 0) != 0) {
    restoreVariables(session_, variables, found_);
    session_.clockOffset += ByteReader(found_["clock"]).value<double>() - Context(session_).clock();
    found_.clear();
    lastSave_ = wallSeconds();
    return;
  }
  lastSave_ = wallSeconds();
  save(savePoint, variables);
  const int limit = session_.commandLine.options.stopAfterSaves;
  if (std::exchange(call_, Call::None) != Call::Signal && session_.stats.saves != limit) return;
  awaitWriting();
  if (session_.monitor) session_.monitor->makeWay();
  if (session_.leads())
    fmt::print(stderr, "{}: stopped after saving to {}; the same command goes on from there\n",
               session_.program.interface.name, folder_);
  throw Quit{EX_TEMPFAIL};
}

void Checkpoints::save(int savePoint, std::initializer_list<Saved> variables) {
  awaitWriting();
  const Stopwatch stopwatch(session_.stats.saveSeconds);
  session_.stats.saves += 1;
  Entries entries;
  saveVariables(
      session_, variables, [&](const std::string& path) { return inputs_.isIntact(path); }, entries);
  const double clock = Context(session_).clock();
  if (!session_.leads()) return;
  entries["program"] = session_.program.savePoints.fingerprint;
  entries["place"] = session_.program.savePoints.names[savePoint - 1];
  entries["arguments"] = arguments();
  entries["clock"] = bytesOf(&clock);
  entries["results"] = journal_->mark();
  writing_ = std::async(std::launch::async,
                        [this, inputs = inputs_.description(), all = std::move(entries)]() mutable {
                          all["inputs"] = inputs();
                          journal_->synchronise();
                          writeArchive(folder_ + archiveName, std::exchange(all, {}));
                        });
}

void Checkpoints::discard() {
  if (!session_.leads()) return;
  // Whether the last save succeeded no longer matters.
  if (writing_.valid()) writing_.wait();
  for (const char* name : {archiveName, journalName, lockName}) std::remove((folder_ + name).c_str());
}

}  // namespace fal::rt
