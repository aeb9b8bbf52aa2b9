// How the ranks of a run talk to each other. Without MPI there is one rank.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "runtime/comm/message.h"

namespace fal::rt {

/// Sizes have no limit. Every rank must make the same collective calls in the same order, from one thread.
/// Any call that waits throws Error if another rank has failed.
class Transport {
 public:
  using Request = int;

  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// The same among the ranks on this host.
  virtual int hostRank() const { return rank(); }
  virtual int hostSize() const { return size(); }
  /// Lowers the size of the pieces in which messages travel, for tests.
  virtual void limitMessages(size_t /*bytes*/) {}

  /// Messages between two ranks with one tag, from 0 to 30,000, arrive in order. The memory is the
  /// transport's until `wait`, and both sides give the same size.
  virtual Request startSend(int to, int tag, const void* data, size_t bytes) = 0;
  virtual Request startReceive(int from, int tag, void* data, size_t bytes) = 0;
  virtual void wait(Request request) = 0;
  /// Whether `wait` is known to return at once.
  virtual bool isDone(Request /*request*/) { return false; }
  /// Lets transfers advance during a long computation.
  virtual void poll() {}

  // Collectives.
  virtual void broadcast(void* data, size_t bytes, int root = 0);
  /// `all` gets each rank's `bytes` in turn.
  virtual void allGather(const void* own, void* all, size_t bytes);
  /// Adds the ranks' counts, place by place.
  virtual void sum(std::vector<int64_t>& counts);
  /// Sends one message to each rank in `outgoing`, and gives one from each of `sources`.
  std::map<int, Message> exchange(std::map<int, Message> outgoing, const std::vector<int>& sources);
  /// Takes a message for each rank, and gives one from each.
  std::vector<Message> allToAll(std::vector<Message> outgoing);
  std::vector<Message> allGather(const Message& own);
  void broadcast(std::string& text, int root = 0);

  template <class T>
  std::vector<T> gathered(const T& own) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_same_v<T, bool>);
    std::vector<T> all(size());
    allGather(&own, all.data(), sizeof own);
    return all;
  }

  /// Waits for all ranks.
  void barrier() { gathered(0); }

  /// Rank 0's value.
  template <class T>
  T shared(T value) {
    static_assert(std::is_trivially_copyable_v<T>);
    broadcast(&value, sizeof value);
    return value;
  }

  /// The last call of a run that succeeded: waits for the other ranks.
  virtual void finish() {}
  /// The last call of a run that failed. It returns only on the rank that is to print the message.
  virtual void handOverFailure(const std::string& /*message*/) {}
  /// Ends every rank, if there are others.
  virtual void endAll(int /*status*/) {}
};

/// The transport of a run with one process.
std::unique_ptr<Transport> singleProcess();

/// That of the ranks that were started together, in a program that is linked with falc's MPI library before
/// its runtime. In any other program it is `singleProcess`.
std::unique_ptr<Transport> connectRanks();

}  // namespace fal::rt
