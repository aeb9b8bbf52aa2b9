#include "runtime/program/stack.h"

#include <pthread.h>

#include <algorithm>
#include <future>

namespace fal::rt {
namespace {

constexpr size_t stackForRuntime = size_t{512} << 10;

struct Stack {
  void* lowest = nullptr;
  size_t size = 0;
};

Stack stackOfThisThread() {
  Stack stack;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return stack;
  pthread_attr_getstack(&attributes, &stack.lowest, &stack.size);
  pthread_attr_destroy(&attributes);
  return stack;
}

}  // namespace

uintptr_t lowestSafeStackAddress(size_t frameBytes) {
  // Asking reads a file in /proc, which takes longer than a small call into a library.
  thread_local const Stack stack = stackOfThisThread();
  return reinterpret_cast<uintptr_t>(stack.lowest) + std::min(stackForRuntime + frameBytes, stack.size / 2);
}

int withStackFor(size_t frameBytes, const std::function<int()>& task) {
  if (frameBytes < stackForRuntime) return task();
  constexpr size_t usualStack = size_t{8} << 20;
  std::packaged_task<int()> packaged(task);
  const auto start = [](void* job) -> void* {
    (*static_cast<std::packaged_task<int()>*>(job))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, usualStack + 2 * frameBytes);
  pthread_t thread{};
  const int failure = pthread_create(&thread, &attributes, start, &packaged);
  pthread_attr_destroy(&attributes);
  if (failure != 0) throw std::bad_alloc();
  pthread_join(thread, nullptr);
  return packaged.get_future().get();
}

}  // namespace fal::rt
