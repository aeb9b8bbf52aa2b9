// Room on the stack for a program's variables and its recursion.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace fal::rt {

/// The address below which the calling thread has no room for another frame of this size.
uintptr_t lowestSafeStackAddress(size_t frameBytes);
/// Runs `task` on a stack with room for frames of this size.
int withStackFor(size_t frameBytes, const std::function<int()>& task);

}  // namespace fal::rt
