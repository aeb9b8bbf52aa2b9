#include "runtime/device/device.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "runtime/base/error.h"

namespace fal::rt {
namespace {

Schedule chooseSchedule(const cl::Device& device, const DeviceOptions& options) {
  if (!options.kernelBinary.empty()) {
    if (options.schedule.empty() || options.schedule == nameOf(Schedule::Fpga)) return Schedule::Fpga;
    throw Error("--kernel-binary holds the fpga schedule, so it does not go with --schedule " +
                options.schedule);
  }
  for (const Schedule schedule : {Schedule::Cpu, Schedule::Gpu, Schedule::Fpga})
    if (options.schedule == nameOf(schedule)) return schedule;
  return classOf(device);
}

std::vector<unsigned char> readBinary(const std::string& path) {
  std::error_code failure;
  const size_t size = std::filesystem::file_size(path, failure);
  if (failure) throw Error(fmt::format("cannot read {}: {}", path, failure.message()));
  std::vector<unsigned char> bytes(size);
  if (!std::ifstream(path, std::ios::binary)
           .read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size)))
    throw Error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  return bytes;
}

}  // namespace

Device::Device(const cl::Device& device, const DeviceOptions& options)
    : device_(device),
      context_(device),
      queue_(context_, device),
      memory_(context_, device, options.memoryLimit, options.largestBuffer, options.copyBuffers),
      tuning_(device),
      features_(device, tuning_),
      schedule_(chooseSchedule(device, options)),
      binaryPath_(options.kernelBinary),
      coherent_(classOf(device) == Schedule::Cpu),
      workers_(static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>())) {
  if (coherent_) workers_ = std::min(workers_, options.threads);
  coherent_ &= !options.queuedRounds;
  if (schedule_ == Schedule::Fpga) {
    workers_ = 1;
    coherent_ = true;
  }
  if (!binaryPath_.empty())
    loadBinary();
  else if (device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE)
    throw Error(fmt::format(
        "{} has no compiler; build the kernels that `falc emit --schedule fpga` writes, and name the result "
        "with --kernel-binary",
        name()));
}

DeviceArray& Device::workspace() {
  constexpr size_t least = size_t{4} << 10;
  const size_t most = size_t{classOf(device_) == Schedule::Gpu ? 32U : 1U} << 20;
  const size_t bytes = std::min(memory_.limit() / 64, memory_.largestBuffer() / 2) / least * least;
  if (!workspace_) workspace_.emplace(*this, std::clamp(bytes, least, most)).assumeZero();
  return *workspace_;
}

cl::Buffer Device::controlBuffer(const Memory& block) {
  const size_t bytes = block.size() + Memory::slack;
  if (memory_.inPlace()) return {context_, CL_MEM_USE_HOST_PTR, bytes, block.data()};
  if (controlBuffer_.get() == nullptr || controlBuffer_.getInfo<CL_MEM_SIZE>() < bytes)
    controlBuffer_ = cl::Buffer(context_, CL_MEM_READ_WRITE, 2 * bytes);
  return controlBuffer_;
}

void Device::requireDoubles(const std::string& place) const {
  if (features_.doubles || !binaryPath_.empty()) return;
  throw Error(fmt::format(
      "{}: this uses double, and {} lacks cl_khr_fp64; use float (and constants such as 0.5f) or an integer "
      "type, or choose another device with --device",
      place, name()));
}

void Device::require(const Needs& needs) {
  if (!needs.doubles.empty()) requireDoubles(needs.doubles);
  if (features_.longAtomics || schedule_ == Schedule::Fpga) return;
  if (schedule_ == Schedule::Cpu) {
    // A lone worker needs no atomics.
    if (!needs.longUpdates.empty() || !needs.longReductions.empty()) workers_ = 1;
  } else if (!needs.longUpdates.empty()) {
    throw Error(fmt::format(
        "{}: this updates a shared 64-bit value, and {} lacks cl_khr_int64_base_atomics; use a 32-bit type, "
        "choose another device with --device, or run on one work-item with --schedule fpga",
        needs.longUpdates, name()));
  }
}

void Device::loadBinary() {
  const cl::Program::Binaries binaries = {readBinary(binaryPath_)};
  try {
    binary_ = cl::Program(context_, {device_}, binaries);
    binary_.build({device_});
  } catch (const cl::Error& error) {
    throw Error(
        fmt::format("{} is not a binary that {} can load (status {})", binaryPath_, name(), error.err()));
  }
}

cl::Program Device::findInBinary(const KernelLibrary& library) const {
  try {
    const cl::Kernel fingerprint(binary_, fingerprintKernel(library).c_str());
  } catch (const cl::Error& error) {
    if (error.err() != CL_INVALID_KERNEL_NAME) throw;
    throw Error(fmt::format(
        "{} was made from another program, or by another version of falc; build it again from what "
        "`falc emit --schedule fpga` writes",
        binaryPath_));
  }
  return binary_;
}

cl::Program Device::build(const KernelLibrary& library) const {
  std::string options =
      fmt::format("-cl-std=CL1.2 -w -DFAL_HAS_DOUBLE={:d} -DFAL_HAS_LONG_ATOMICS={:d} -DFAL_NVIDIA={}",
                  features_.doubles, features_.longAtomics, features_.nvidiaCapability);
  if (const size_t place = library.options.find(registersOption); place != std::string::npos)
    options += fmt::format(" -cl-nv-maxrregcount={}",
                           std::stoi(library.options.substr(place + registersOption.size())));
  return compile(completeSource(library, schedule_), options);
}

cl::Program Device::compile(const std::string& source, const std::string& options) const {
  // PoCL's cache has no lock, so a build can fail because another rank stores the same one just then.
  constexpr int attempts = 3;
  for (int attempt = 1;; ++attempt) {
    cl::Program program(context_, source);
    try {
      program.build({device_}, options.c_str());
      return program;
    } catch (const cl::BuildError&) {
      if (attempt == attempts)
        throw Error(fmt::format("{} cannot build this program's kernels:\n{}", name(),
                                program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)));
    }
  }
}

cl::Kernel& Device::kernel(std::string_view source, const std::string& options, const std::string& name,
                           bool& fresh) {
  Built& built = programs_[{source.data(), options}];
  if (built.program.get() == nullptr) {
    const KernelLibrary library{std::string(source), options};
    built.program = binaryPath_.empty() ? build(library) : findInBinary(library);
  }
  auto found = built.kernels.find(name);
  fresh = found == built.kernels.end();
  if (fresh) found = built.kernels.emplace(name, cl::Kernel(built.program, name.c_str())).first;
  return found->second;
}

}  // namespace fal::rt
