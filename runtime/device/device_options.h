// What the command line says about the use of each device.
#pragma once

#include <cstddef>
#include <string>

namespace fal::rt {

struct DeviceOptions {
  /// 0 for the cores that the process may use.
  int threads = 0;
  /// Empty for the device's own class.
  std::string schedule;
  std::string kernelBinary;
  /// In bytes; 0 for the device's own.
  size_t memoryLimit = 0;
  // These let a CPU stand in for other devices in tests.
  size_t largestBuffer = 0;
  bool copyBuffers = false;
  bool queuedRounds = false;
};

}  // namespace fal::rt
