// A region's kernel on one partition.
#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "runtime/device/device.h"
#include "runtime/driver/region.h"
#include "runtime/kernels/layout.h"

namespace fal::rt {

/// No argument itself: it says that the one before it has room for only so many work-groups.
struct GroupLimit {
  int groups;
};

using KernelArgument = std::variant<DeviceArray*, fal_shape, cl_int, GroupLimit>;

class Launcher {
 public:
  /// Takes a line that the kernel wants printed, from its control block.
  using Printer = std::function<void(const fal_control&)>;

  Launcher(Device& device, std::vector<KernelArgument> arguments, size_t stateBytes);

  Device& device() const { return device_; }
  /// Between runs, these are the host's to read and change.
  fal_control& control() const { return *static_cast<fal_control*>(block_.data()); }
  char* state() const { return static_cast<char*>(block_.data()) + sizeof(fal_control); }
  StateHead& stateHead() const { return *reinterpret_cast<StateHead*>(state()); }
  fal_shape& shapeAt(size_t argument) { return std::get<fal_shape>(arguments_[argument]); }
  /// All that must be on the device at once, each once.
  const std::vector<DeviceArray*>& arrays() const { return arrays_; }

  /// Builds the kernel if no earlier launcher has.
  void build(const char* source, const char* kernel, bool partitioned);
  /// Runs until the region ends or its step asks for an exchange. Gives the number of launches.
  int64_t run(const Printer& print);

 private:
  void checkArgumentBytes() const;
  /// Gives whether the kernel is new. Work-groups shrink until the device can run it.
  bool buildForGroups(const char* source, const char* kernel, const std::string& options);
  void setArguments();
  void enqueue(int mode);
  /// Sends the control block and the state, makes the launches, and waits once to get both back.
  void launch(const std::vector<int>& modes);

  Device& device_;
  std::vector<KernelArgument> arguments_;
  /// Null but in the GPU schedule.
  DeviceArray* workspace_;
  Memory block_;
  cl::Buffer blockBuffer_;
  std::vector<DeviceArray*> arrays_;
  cl::Kernel* kernel_ = nullptr;
  bool partitioned_ = false;
  int groups_;
  int groupSize_ = 1;
  fal_groups settings_ = {};
};

}  // namespace fal::rt
