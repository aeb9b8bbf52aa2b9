#include "runtime/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

namespace fal::rt {

void parallelFor(size_t tasks, const std::function<void(size_t)>& task) {
  std::mutex mutex;
  std::exception_ptr failure;
  std::atomic<size_t> firstFailed{tasks};
#pragma omp parallel for schedule(dynamic) if (tasks > 1)
  for (size_t i = 0; i < tasks; ++i) {
    if (i > firstFailed) continue;
    try {
      task(i);
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (i < firstFailed) {
        firstFailed = i;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void parallelRanges(size_t count, size_t grain, const std::function<void(size_t, size_t)>& visit) {
  parallelFor((count + grain - 1) / grain,
              [&](size_t i) { visit(i * grain, std::min(count, (i + 1) * grain)); });
}

}  // namespace fal::rt
