// What a device has, and what a program's kernels need of it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "runtime/device/opencl.h"
#include "runtime/device/schedule.h"
#include "runtime/tune/tuning.h"

namespace fal::rt {

/// The class that the device itself belongs to.
Schedule classOf(const cl::Device& device);

struct Features {
  /// The tuning can take features away, so that any device can stand in for a lesser one.
  Features(const cl::Device& device, const Tuning& tuning);

  bool doubles;
  bool longAtomics;
  /// NVIDIA's compute capability, such as 90; otherwise 0.
  int nvidiaCapability = 0;
  size_t largestGroup;
  size_t localBytes;
  size_t argumentBytes;
};

/// The first place in the program that needs each feature, or an empty string.
struct Needs {
  /// Reads the lines that the compiler puts at the head of the kernels.
  explicit Needs(std::string_view kernels);

  std::string doubles;
  /// Updates of 64-bit values that are shared by iterations, and those of workers' partial results.
  std::string longUpdates;
  std::string longReductions;
};

}  // namespace fal::rt
