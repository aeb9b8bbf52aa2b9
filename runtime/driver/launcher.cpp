#include "runtime/driver/launcher.h"

#include <algorithm>

namespace fal::rt {
namespace {

constexpr int roundsPerBatch = 16;
constexpr cl_uint modeArgument = 1;

}  // namespace

Launcher::Launcher(Device& device, std::vector<KernelArgument> arguments, size_t stateBytes)
    : device_(device),
      arguments_(std::move(arguments)),
      block_(device, sizeof(fal_control) + stateBytes),
      arrays_{&block_} {
  for (const KernelArgument& argument : arguments_) {
    DeviceArray* const* array = std::get_if<DeviceArray*>(&argument);
    if (array != nullptr && std::find(arrays_.begin(), arrays_.end(), *array) == arrays_.end())
      arrays_.push_back(*array);
  }
}

void Launcher::build(const char* source, const char* kernel, bool partitioned) {
  bool fresh = false;
  kernel_ =
      &device_.kernel(source, partitioned ? "-DFAL_PARTITIONED=1" : "-DFAL_PARTITIONED=0", kernel, fresh);
  if (!fresh) return;
  // Drivers finish compiling at the first launch. This one finds the gate shut and ends at once.
  control().gate = FAL_GATE_STOPPED;
  const Residence residence(arrays_);
  setArguments();
  enqueue(FAL_WORK);
  device_.queue().finish();
  block_.onHost();
}

void Launcher::setArguments() {
  kernel_->setArg(0, block_.onDevice());
  cl_uint place = modeArgument + 1;
  kernel_->setArg(place++, cl_int{device_.workers()});
  for (const KernelArgument& argument : arguments_) {
    if (DeviceArray* const* array = std::get_if<DeviceArray*>(&argument))
      kernel_->setArg(place++, (*array)->onDevice());
    else if (const auto* shape = std::get_if<fal_shape>(&argument))
      kernel_->setArg(place++, *shape);
    else
      kernel_->setArg(place++, std::get<cl_int>(argument));
  }
}

void Launcher::enqueue(int mode) {
  kernel_->setArg(modeArgument, cl_int{mode});
  const size_t groups = mode == FAL_ADVANCE ? 1 : device_.workers();
  device_.queue().enqueueNDRangeKernel(*kernel_, cl::NullRange, groups, 1);
}

int64_t Launcher::run(const Printer& print) {
  const Residence residence(arrays_);
  setArguments();
  block_.onHost();
  int64_t launches = 0;
  do {
    control().gate = control().absent = 0;
    control().crew = device_.workers();
    block_.onDevice();
    if (device_.coherent()) {
      enqueue(FAL_RUN);
      launches += 1;
    } else {
      // Those after the last round fall through.
      for (int round = 0; round < roundsPerBatch; ++round) {
        enqueue(FAL_WORK);
        enqueue(FAL_ADVANCE);
        launches += 2;
      }
    }
    device_.queue().finish();
    block_.onHost();
    if (control().printing != 0) print(control());
    control().printing = 0;
  } while (control().position == FAL_AT_WORK);
  return launches;
}

}  // namespace fal::rt
