#include "runtime/driver/launcher.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/device/group_settings.h"

namespace fal::rt {
namespace {

// Rounds after the last fall through, but each still costs a launch. So batches start small and grow.
constexpr int fewestRounds = 4;
constexpr int mostRounds = 64;
constexpr cl_uint modeArgument = 1;

/// Only a kernel that is watched stops here.
bool endedStage(const fal_control& control) { return control.position == FAL_AT_STEP && control.stage > 0; }

}  // namespace

Launcher::Launcher(Device& device, std::vector<KernelArgument> arguments, size_t stateBytes)
    : device_(device),
      arguments_(std::move(arguments)),
      workspace_(device.schedule() == Schedule::Gpu ? &device.workspace() : nullptr),
      block_(sizeof(fal_control) + stateBytes),
      blockBuffer_(device.controlBuffer(block_)),
      groups_(device.workers()) {
  if (workspace_ != nullptr) arrays_.push_back(workspace_);
  for (const KernelArgument& argument : arguments_) {
    DeviceArray* const* array = std::get_if<DeviceArray*>(&argument);
    if (array != nullptr && std::find(arrays_.begin(), arrays_.end(), *array) == arrays_.end())
      arrays_.push_back(*array);
  }
}

void Launcher::checkArgumentBytes() const {
  size_t bytes = (workspace_ != nullptr ? 2 : 1) * sizeof(cl_mem) + 2 * sizeof(cl_int);
  for (const KernelArgument& argument : arguments_)
    if (!std::holds_alternative<GroupLimit>(argument))
      bytes += std::holds_alternative<fal_shape>(argument) ? sizeof(fal_shape) : sizeof(cl_mem);
  if (bytes <= device_.features().argumentBytes) return;
  throw Error(fmt::format(
      "a run of parallel loops needs {} bytes of kernel arguments, and {} takes {}; keep several properties "
      "in one of a struct type, or compile with -O0, which gives each loop a kernel of its own",
      bytes, device_.name(), device_.features().argumentBytes));
}

bool Launcher::buildForGroups(const char* source, const char* kernel, const std::string& options) {
  for (bool fresh = false;; device_.limitGroups(groupSize_ / 2)) {
    const GroupSettings settings(device_);
    groupSize_ = settings.groupSize;
    groups_ = settings.groups;
    for (const KernelArgument& argument : arguments_)
      if (const auto* limit = std::get_if<GroupLimit>(&argument)) groups_ = std::min(groups_, limit->groups);
    settings_ = {};
    settings_.lane_arcs = settings.laneArcs;
    settings_.piece_arcs = settings.pieceArcs;
    settings_.solo_cost = settings.soloCost;
    settings_.round_arcs = settings.roundArcs;
    settings_.workspace_bytes = static_cast<int>(workspace_->size());

    std::string sized = fmt::format("{} -DFAL_GROUP_SIZE={}", options, groupSize_);
    if (settings.registers > 0) sized += fmt::format(" {}{}", registersOption, settings.registers);
    try {
      kernel_ = &device_.kernel(source, sized, kernel, fresh);
    } catch (const Error&) {
      // Some compilers refuse a kernel that needs too much local memory, and say so in no set way.
      if (groupSize_ <= 32) throw;
      continue;
    }
    const size_t localBytes = kernel_->getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device_.handle());
    const size_t largest = kernel_->getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_.handle());
    if (localBytes <= device_.features().localBytes && static_cast<size_t>(groupSize_) <= largest)
      return fresh;
    if (groupSize_ == 1)
      throw Error(
          fmt::format("a parallel loop needs {} bytes of local memory, and {} has {}; try --schedule cpu",
                      localBytes, device_.name(), device_.features().localBytes));
  }
}

void Launcher::build(const char* source, const char* kernel, bool partitioned) {
  checkArgumentBytes();
  partitioned_ = partitioned;
  const std::string options =
      partitioned || device_.schedule() == Schedule::Fpga ? partitionedOption : "-DFAL_PARTITIONED=0";
  bool fresh = false;
  if (device_.schedule() == Schedule::Gpu)
    fresh = buildForGroups(source, kernel, options);
  else
    kernel_ = &device_.kernel(source, options, kernel, fresh);
  if (!fresh) return;
  // Drivers finish compiling at the first launch. This one finds the gate shut and ends at once.
  control().gate = FAL_GATE_STOPPED;
  const Residence residence(arrays_);
  setArguments();
  launch({FAL_WORK});
}

void Launcher::setArguments() {
  kernel_->setArg(0, blockBuffer_);
  cl_uint place = modeArgument + 1;
  kernel_->setArg(place++, cl_int{groups_});
  if (workspace_ != nullptr) kernel_->setArg(place++, workspace_->onDevice());
  for (const KernelArgument& argument : arguments_) {
    if (DeviceArray* const* array = std::get_if<DeviceArray*>(&argument))
      kernel_->setArg(place++, (*array)->onDevice());
    else if (const auto* shape = std::get_if<fal_shape>(&argument))
      kernel_->setArg(place++, *shape);
    else if (const auto* number = std::get_if<cl_int>(&argument))
      kernel_->setArg(place++, *number);
  }
}

void Launcher::enqueue(int mode) {
  kernel_->setArg(modeArgument, cl_int{mode});
  const size_t groups = mode == FAL_ADVANCE ? 1 : groups_;
  device_.queue().enqueueNDRangeKernel(*kernel_, cl::NullRange, groups * groupSize_, groupSize_);
}

void Launcher::launch(const std::vector<int>& modes) {
  const cl::CommandQueue& queue = device_.queue();
  const bool copied = !device_.memory().inPlace();
  if (copied) queue.enqueueWriteBuffer(blockBuffer_, CL_FALSE, 0, block_.size(), block_.data());
  for (const int mode : modes) enqueue(mode);
  if (copied)
    queue.enqueueReadBuffer(blockBuffer_, CL_TRUE, 0, block_.size(), block_.data());
  else
    queue.finish();
}

int64_t Launcher::run(const Printer& print) {
  const Residence residence(arrays_);
  setArguments();
  control().groups = settings_;
  control().watched = device_.observer() != nullptr && device_.observer()->watchesStages() ? 1 : 0;
  // An FPGA has only the kernels for partitions, but on a whole graph no exchange would take a search up
  // again.
  if (!partitioned_) control().budget = INT64_MAX;
  const bool queued = device_.schedule() == Schedule::Gpu || !device_.coherent();
  int64_t launches = 0;
  int rounds = fewestRounds;
  do {
    control().gate = control().absent = 0;
    control().crew = groups_;
    std::vector<int> modes;
    for (int round = 0; queued && round < rounds; ++round) {
      if (round > 0 || control().position == FAL_AT_WORK) modes.push_back(FAL_WORK);
      modes.push_back(FAL_ADVANCE);
    }
    if (!queued) modes.push_back(FAL_RUN);
    const ObservedLaunch observed(device_.observer(), control());
    launch(modes);
    launches += static_cast<int64_t>(modes.size());
    if (control().printing != 0)
      print(control());
    else
      rounds = endedStage(control()) ? fewestRounds : std::min(2 * rounds, mostRounds);
    control().printing = 0;
  } while (control().position == FAL_AT_WORK || endedStage(control()));
  return launches;
}

}  // namespace fal::rt
