// Ranks that are threads of the test.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <tuple>

#include "runtime/comm/transport.h"

namespace fal::rt::test {

class ThreadTransport final : public Transport {
 public:
  struct Post {
    std::mutex mutex;
    std::condition_variable arrived;
    /// By sender, receiver and tag.
    std::map<std::tuple<int, int, int>, std::deque<std::string>> queues;
  };

  ThreadTransport(Post& post, int rank, int size) : post_(post), rank_(rank), size_(size) {}

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  Request startSend(int to, int tag, const void* data, size_t bytes) override {
    const std::lock_guard lock(post_.mutex);
    const auto* first = static_cast<const char*>(data);
    post_.queues[{rank_, to, tag}].emplace_back(first, first + bytes);
    post_.arrived.notify_all();
    return 0;
  }

  /// Sends never block, so a receive can wait at once.
  Request startReceive(int from, int tag, void* data, size_t bytes) override {
    std::unique_lock lock(post_.mutex);
    auto& queue = post_.queues[{from, rank_, tag}];
    if (!post_.arrived.wait_for(lock, std::chrono::seconds(30), [&] { return !queue.empty(); }))
      throw std::logic_error("a rank waits for a message that never comes");
    if (queue.front().size() != bytes) throw std::logic_error("the ranks disagree on the size of a message");
    queue.front().copy(static_cast<char*>(data), bytes);
    queue.pop_front();
    return 0;
  }

  void wait(Request /*request*/) override {}

 private:
  Post& post_;
  int rank_;
  int size_;
};

/// Runs `body` on each rank, and gives what each threw, or nothing.
inline std::vector<std::string> onRanks(int ranks, const std::function<void(Transport&)>& body) {
  ThreadTransport::Post post;
  std::vector<std::string> failures(ranks);
  std::vector<std::thread> threads;
  for (int rank = 0; rank < ranks; ++rank) {
    threads.emplace_back([&, rank] {
      try {
        ThreadTransport transport(post, rank, ranks);
        body(transport);
      } catch (const std::exception& error) {
        failures[rank] = error.what();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  return failures;
}

}  // namespace fal::rt::test
