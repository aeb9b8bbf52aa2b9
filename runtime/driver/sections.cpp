#include "runtime/driver/sections.h"

#include <omp.h>

#include <future>

namespace fal::rt {

Sections::Sections(int devices, const DriverMaker& makeDriver) {
  for (int device = 0; device < devices; ++device) drivers_.push_back(makeDriver(device, turn_));
}

void Sections::run(const std::vector<std::function<void()>>& sections) {
  std::vector<std::packaged_task<void()>> tasks(sections.begin(), sections.end());
  const auto runOn = [&, threads = omp_get_max_threads()](size_t device) {
    omp_set_num_threads(threads);
    const std::lock_guard<std::mutex> lock(turn_);
    running_[std::this_thread::get_id()] = drivers_[device].get();
    for (size_t i = device; i < tasks.size(); i += drivers_.size()) tasks[i]();
    running_.erase(std::this_thread::get_id());
  };
  std::vector<std::future<void>> threads;
  for (size_t device = 0; device < std::min(drivers_.size(), tasks.size()); ++device)
    threads.push_back(std::async(std::launch::async, runOn, device));
  for (std::future<void>& thread : threads) thread.get();
  for (std::packaged_task<void()>& task : tasks) task.get_future().get();
}

Driver* Sections::driver() const {
  const auto found = running_.find(std::this_thread::get_id());
  return found != running_.end() ? found->second : nullptr;
}

}  // namespace fal::rt
