// Runs a program's independent sections at the same time, each device's in a thread of its own.
#pragma once

#include <map>
#include <mutex>
#include <thread>

#include "runtime/driver/driver.h"

namespace fal::rt {

/// The threads take turns at host code, and overlap only while their kernels run. So nothing else in the
/// runtime needs a lock.
class Sections {
 public:
  /// `makeDriver` gives a driver that keeps to one device, and lets go of the mutex while it waits for it.
  using DriverMaker = std::function<std::unique_ptr<Driver>(int device, std::mutex& turn)>;

  Sections(int devices, const DriverMaker& makeDriver);

  /// Throws what the first section that failed threw, once all have ended.
  void run(const std::vector<std::function<void()>>& sections);
  /// That of the section which this thread runs, or null.
  Driver* driver() const;

 private:
  std::mutex turn_;
  std::vector<std::unique_ptr<Driver>> drivers_;
  std::map<std::thread::id, Driver*> running_;
};

}  // namespace fal::rt
