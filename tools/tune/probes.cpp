#include "tools/tune/probes.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "runtime/base/stopwatch.h"
#include "tools/tune/texts.h"

namespace fal::tune {
namespace {

/// A chase leaps this many times 33 lines of the cache, so it visits them all, and no prefetcher follows.
constexpr cl_uint filling = 1021;
constexpr size_t localWords = 2048;
constexpr size_t constantBytes = size_t{32} << 10;

size_t powerOfTwoBelow(size_t limit) { return size_t{1} << (63 - __builtin_clzl(limit)); }

struct Pattern {
  const char* space;
  const char* name;
  cl_uint stride;
  cl_uint words = 1;
};

constexpr Pattern patterns[] = {{"global", "coalesced", 1},
                                {"global", "coalesced, 8 bytes each", 1, 2},
                                {"global", "coalesced, 16 bytes each", 1, 4},
                                {"global", "coalesced, 32 bytes each", 1, 8},
                                {"global", "strided by 2", 2},
                                {"global", "strided by 32", 32},
                                {"global", "broadcast", 0},
                                {"local", "consecutive", 1},
                                {"local", "consecutive, 16 bytes each", 1, 4},
                                {"local", "bank conflicts, stride 2", 2},
                                {"local", "bank conflicts, stride 32", 32},
                                {"local", "broadcast", 0},
                                {"constant", "consecutive", 1},
                                {"constant", "consecutive, 16 bytes each", 1, 4},
                                {"constant", "strided by 32", 32},
                                {"constant", "broadcast", 0}};

constexpr Pattern atomics[] = {{"global", "one word", 0},
                               {"global", "consecutive", 1},
                               {"global", "scattered", 40503},
                               {"local", "one word", 0},
                               {"local", "consecutive", 1}};

class Probes {
 public:
  Probes(rt::Device& device, bool quick)
      : device_(device),
        queue_(device.queue()),
        leastSeconds_(quick ? 0.002 : 0.05),
        bytes_(powerOfTwoBelow(std::min({size_t{quick ? 16U : 1024U} << 20, device.memory().largestBuffer(),
                                         device.memory().limit() / 2}))),
        data_(device.context(), CL_MEM_READ_WRITE, bytes_),
        constants_(device.context(), CL_MEM_READ_ONLY, constantBytes),
        result_(device.context(), CL_MEM_READ_WRITE, sizeof(cl_uint)) {
    queue_.enqueueFillBuffer(result_, cl_uint{0}, 0, sizeof(cl_uint));
    queue_.enqueueFillBuffer(data_, filling, 0, bytes_);
    queue_.enqueueFillBuffer(constants_, filling, 0, constantBytes);
    const size_t units = device.handle().getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
    // A core is one work-item, as it is in the CPU schedule.
    const bool gpu = rt::classOf(device.handle()) == rt::Schedule::Gpu;
    groupSize_ = gpu ? std::min<size_t>(256, device.features().largestGroup) : 1;
    groups_ = gpu ? 8 * units : units;
    if (gpu)
      subGroup_ = kernel("chase_global")
                      .getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(device.handle());
    subGroup_ = std::min(subGroup_, groupSize_);
  }

  void printLaunches() {
    cl::Kernel& nothing = kernel("nothing");
    nothing.setArg(0, result_);
    const auto launches = [&](bool wait) {
      return secondsEach([&](cl_uint count) {
        for (cl_uint i = 0; i < count; ++i) {
          launch(nothing, groups_, groupSize_);
          if (wait) queue_.finish();
        }
      });
    };
    fmt::print("launch, queued       {:9.2f} us\n", 1e6 * launches(false));
    fmt::print("launch, with a wait  {:9.2f} us\n", 1e6 * launches(true));
  }

  void printMemories() {
    fmt::print("\n{:10}{:28}{:>10}{:>12}\n", "memory", "reads", "GB/s", "latency ns");
    double peak = 0;
    for (const Pattern& pattern : patterns) {
      const std::string type = pattern.words == 1 ? "uint" : fmt::format("uint{}", pattern.words);
      const double rate =
          static_cast<double>(groups_ * groupSize_ * pattern.words * sizeof(cl_uint)) /
          secondsEach(fmt::format("read_{}_{}", pattern.space, type), pattern, groups_, groupSize_);
      const std::string latency =
          pattern.words > 1 ? ""
                            : fmt::format("{:.1f}", 1e9 * secondsEach(fmt::format("chase_{}", pattern.space),
                                                                      pattern, 1, subGroup_));
      fmt::print("{:10}{:28}{:10.1f}{:>{}}\n", pattern.space, pattern.name, rate / 1e9, latency,
                 latency.empty() ? 0 : 12);
      if (pattern.space == std::string_view("global") && pattern.stride == 1) peak = std::max(peak, rate);
    }
    fmt::print("Latencies are those of one sub-group of {}. Memory bandwidth: {:.1f} GB/s\n", subGroup_,
               peak / 1e9);
  }

  void printAtomics() {
    fmt::print("\n{:10}{:28}{:>10}\n", "memory", "atomic additions", "per ns");
    for (const Pattern& pattern : atomics)
      fmt::print("{:10}{:28}{:10.3f}\n", pattern.space, pattern.name,
                 1e-9 * static_cast<double>(groups_ * groupSize_) /
                     secondsEach(fmt::format("add_{}", pattern.space), pattern, groups_, groupSize_));
  }

 private:
  cl::Kernel& kernel(const std::string& name) {
    bool fresh = false;
    return device_.kernel(probesSource, fmt::format("-DLOCAL_WORDS={}", localWords), name, fresh);
  }

  void launch(const cl::Kernel& probe, size_t groups, size_t groupSize) {
    queue_.enqueueNDRangeKernel(probe, cl::NullRange, groups * groupSize, groupSize);
  }

  /// Asks for more repeats until they take long enough to time, and gives the least time for one.
  double secondsEach(const std::function<void(cl_uint)>& repeat) {
    const auto time = [&](cl_uint count) {
      const double start = rt::wallSeconds();
      repeat(count);
      queue_.finish();
      return rt::wallSeconds() - start;
    };
    time(1);
    cl_uint count = 8;
    // One long time may be another process's doing.
    while (count < 1U << 28U && (time(count) < leastSeconds_ || time(count) < leastSeconds_)) count *= 4;
    return std::min(time(count), time(count)) / count;
  }

  double secondsEach(const std::string& name, const Pattern& pattern, size_t groups, size_t groupSize) {
    const std::string_view space = pattern.space;
    const size_t bytes = space == "global"  ? bytes_
                         : space == "local" ? localWords * sizeof(cl_uint)
                                            : constantBytes;
    cl::Kernel& probe = kernel(name);
    probe.setArg(0, space == "constant" ? constants_ : data_);
    probe.setArg(1, result_);
    probe.setArg(3, pattern.stride);
    probe.setArg(4, static_cast<cl_uint>(bytes / sizeof(cl_uint) / pattern.words - 1));
    return secondsEach([&](cl_uint count) {
      probe.setArg(2, count);
      launch(probe, groups, groupSize);
    });
  }

  rt::Device& device_;
  const cl::CommandQueue& queue_;
  double leastSeconds_;
  size_t bytes_;
  cl::Buffer data_;
  cl::Buffer constants_;
  cl::Buffer result_;
  size_t groups_ = 1;
  size_t groupSize_ = 1;
  size_t subGroup_ = 1;
};

}  // namespace

void printMeasurements(rt::Device& device, bool quick) {
  Probes probes(device, quick);
  probes.printLaunches();
  probes.printMemories();
  probes.printAtomics();
}

}  // namespace fal::tune
