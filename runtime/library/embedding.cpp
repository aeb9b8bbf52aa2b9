#include "runtime/library/embedding.h"

#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "runtime/program/session.h"

namespace fal::rt {
namespace {

/// OpenMP keeps this number for each thread that calls it.
class ThreadCount {
 public:
  explicit ThreadCount(int threads) { omp_set_num_threads(threads); }
  ~ThreadCount() { omp_set_num_threads(callers_); }
  ThreadCount(const ThreadCount&) = delete;
  ThreadCount& operator=(const ThreadCount&) = delete;

 private:
  int callers_ = omp_get_max_threads();
};

/// The runtime sets a few variables for PoCL to read as it starts. The caller's children must not inherit
/// them.
class PassingVariable {
 public:
  explicit PassingVariable(const char* name) : name_(name), wasSet_(std::getenv(name) != nullptr) {}
  ~PassingVariable() {
    if (!wasSet_) unsetenv(name_);
  }
  PassingVariable(const PassingVariable&) = delete;
  PassingVariable& operator=(const PassingVariable&) = delete;

 private:
  const char* name_;
  bool wasSet_;
};

int threadsFor(const falc::Options& options, const Transport& transport) {
  if (options.threads > 0) return options.threads;
  const int share = static_cast<int>(std::thread::hardware_concurrency()) / transport.hostSize();
  return std::max(1, std::min(omp_get_max_threads(), share));
}

CommandLine commandLineFor(const falc::Options& options, int threads) {
  if (options.threads < 0 || options.threads > mostThreads)
    throw Error("'threads' is a number from 0 to " + std::to_string(mostThreads) + ", not " +
                std::to_string(options.threads));
  const std::string& schedule = options.schedule;
  if (!schedule.empty() && schedule != "cpu" && schedule != "gpu" && schedule != "fpga")
    throw Error("'schedule' is cpu, gpu or fpga, not '" + schedule + "'");
  CommandLine line;
  line.options.device = options.device;
  line.options.devices.threads = threads;
  line.options.devices.schedule = schedule;
  line.options.devices.kernelBinary = options.kernelBinary;
  line.options.devices.memoryLimit = options.deviceMemory;
  line.options.partitions.method = options.partition;
  return line;
}

}  // namespace

Embedding::Embedding(const falc::Options& options, std::unique_ptr<Transport> transport)
    : transport_(std::move(transport)), threads_(threadsFor(options, *transport_)) {
  const PassingVariable threadLimit("POCL_MAX_PTHREAD_COUNT");
  const PassingVariable divisionHandler("POCL_SIGFPE_HANDLER");
  perform([&] {
    session_ = std::make_unique<Session>(program_, commandLineFor(options, threads_), *transport_);
    session_->embedding = this;
    session_->lastRepeat = false;
    session_->onPrint = options.print;
    session_->devices();
  });
}

Embedding::~Embedding() = default;

void Embedding::perform(const std::function<void()>& task) {
  const ThreadCount count(threads_);
  std::string message;
  try {
    task();
    transport_->finish();
    return;
  } catch (const Quit& quit) {
    message = "the Fal code called exit(" + std::to_string(quit.status) + ")";
  } catch (const std::exception& error) {
    message = messageOf(error);
  }
  transport_->handOverFailure(message);
  throw falc::Error(message);
}

}  // namespace fal::rt

falc::Runtime::Runtime(const Options& options)
    : embedding_(std::make_shared<fal::rt::Embedding>(options, fal::rt::singleProcess())) {}
