// A region's kernel on one partition.
#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "runtime/device/device.h"
#include "runtime/driver/region.h"
#include "runtime/kernels/layout.h"

namespace fal::rt {

using KernelArgument = std::variant<DeviceArray*, fal_shape, cl_int>;

class Launcher {
 public:
  /// Takes a line that the kernel wants printed, from its control block.
  using Printer = std::function<void(const fal_control&)>;

  Launcher(Device& device, std::vector<KernelArgument> arguments, size_t stateBytes);

  Device& device() const { return device_; }
  /// Between runs, these two are the host's to read and change.
  fal_control& control() const { return *reinterpret_cast<fal_control*>(block_.data()); }
  char* state() const { return block_.data() + sizeof(fal_control); }
  /// All that must be on the device at once, each once.
  const std::vector<DeviceArray*>& arrays() const { return arrays_; }

  /// Builds the kernel if no earlier launcher has.
  void build(const char* source, const char* kernel, bool partitioned);
  /// Runs until the region ends or its step asks for an exchange. Gives the number of launches.
  int64_t run(const Printer& print);

 private:
  void setArguments();
  void enqueue(int mode);

  Device& device_;
  std::vector<KernelArgument> arguments_;
  DeviceArray block_;
  std::vector<DeviceArray*> arrays_;
  cl::Kernel* kernel_ = nullptr;
};

}  // namespace fal::rt
