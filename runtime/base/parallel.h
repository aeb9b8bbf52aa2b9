// Parallel loops on the host that pass exceptions on, and start no thread for a single task.
#pragma once

#include <cstddef>
#include <functional>

namespace fal::rt {

/// Runs each task. If some throw, the exception of the first of them is thrown again.
void parallelFor(size_t tasks, const std::function<void(size_t)>& task);

/// Cuts 0..count into ranges of `grain`.
void parallelRanges(size_t count, size_t grain, const std::function<void(size_t, size_t)>& visit);

}  // namespace fal::rt
