#include "runtime/graph/parallel.h"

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

void parallelPoints(const Adjacency& adjacency, const std::function<void(int32_t, int32_t)>& visit) {
  const auto& offsets = adjacency.offsets;
  if (offsets.size() < 2) return;
  // A point counts as one edge, so that long runs of isolated points are shared out too.
  const auto pointAt = [&](size_t work) {
    const int64_t* found =
        std::partition_point(offsets.begin(), offsets.end() - 1, [&](const int64_t& offset) {
          return offset + (&offset - offsets.begin()) < static_cast<int64_t>(work);
        });
    return static_cast<int32_t>(found - offsets.begin());
  };
  parallelRanges(adjacency.ends.size() + offsets.size() - 1, size_t{1} << 17,
                 [&](size_t begin, size_t end) { visit(pointAt(begin), pointAt(end)); });
}

}  // namespace fal::rt
