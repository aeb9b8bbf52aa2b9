// Named numbers that suit one device: those that `falc tune` saved, under those of FALC_PARAMETERS.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "runtime/device/opencl.h"

namespace fal::rt {

class Tuning {
 public:
  /// A file that cannot be used gets a warning, and the defaults serve.
  explicit Tuning(const cl::Device& device);

  int64_t value(const std::string& name, int64_t fallback) const;
  void set(const std::string& name, int64_t value) { values_[name] = value; }

  /// Gives the file that it wrote.
  std::filesystem::path save() const;

 private:
  void load();

  /// Whatever would change the best values: the driver, its version and the device.
  std::string identity_;
  std::filesystem::path file_;
  std::map<std::string, int64_t> values_;
  std::map<std::string, int64_t> overrides_;
};

}  // namespace fal::rt
