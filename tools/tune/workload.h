// The search for the skeletons' sizes. It times a real Fal program, which therefore runs as a child process.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runtime/device/device.h"
#include "runtime/tune/search.h"
#include "tools/falc/files.h"

namespace fal::tune {

class Workload {
 public:
  /// Builds the program, unless it lies beside this one, and generates graphs of 2^scale points.
  /// `deviceOptions` make the program choose the same device and schedule.
  Workload(rt::Device& device, std::vector<std::string> deviceOptions, int scale);

  /// It must not outlive this.
  rt::TuningSearch search();

 private:
  double seconds();

  rt::Device& device_;
  std::vector<std::string> options_;
  std::vector<rt::TunedParameter> parameters_;
  ScratchFolder folder_;
  std::filesystem::path program_;
  std::vector<std::filesystem::path> graphs_;
};

}  // namespace fal::tune
