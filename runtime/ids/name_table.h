// Gives names short codes, for many threads at once.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <shared_mutex>
#include <string_view>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/base/memory.h"

namespace fal::rt {

/// An open hash table over records that lie one after another. Threads fill it without locks, each within
/// room that it has claimed for a batch; only growth stops them.
class NameTable {
 public:
  /// A name's code and length, and then its bytes. It lasts until the table changes.
  struct Record {
    const char* bytes;

    uint32_t code() const { return loadAs<uint32_t>(bytes); }
    std::string_view name() const { return {bytes + 8, loadAs<uint32_t>(bytes + 4)}; }
  };

  /// A batch of this many names stays in the cache, and lets its misses in the table overlap.
  static constexpr size_t batchSize = 2048;

  /// Gives each name its code. Equal names get equal codes.
  void encode(const std::string_view* names, size_t count, uint32_t* codes);
  /// Replaces numbers by the codes of their spellings.
  void encodeNumbers(uint32_t* numbers, size_t count);
  /// Every name once, in no order.
  std::vector<Record> records() const;
  /// All codes are below this.
  size_t codes() const { return codes_; }
  /// Frees what only `encode` needs, which may not be called again.
  void freeze() { slots_ = {}; }
  void clear();

 private:
  std::shared_lock<std::shared_mutex> claim(size_t names, size_t bytes);
  void grow(size_t names, size_t bytes);
  void encodeBatch(const std::string_view* names, size_t count, uint32_t* codes);
  char* addRecord(std::string_view name);
  size_t home(uint32_t hash) const { return hash * slots_.size() >> 32; }
  Record recordIn(uint64_t slot) const;

  /// A name's hash, and below it the place where its bytes begin, in words. 0 is free.
  HostArray<uint64_t> slots_;
  HostArray<char> records_;
  std::mutex claims_;
  std::shared_mutex growth_;
  /// What is used, and what batches under way may yet use.
  alignas(64) std::atomic<size_t> claimedNames_{0};
  std::atomic<size_t> claimedBytes_{0};
  std::atomic<size_t> codes_{0};
  std::atomic<size_t> usedBytes_{0};
};

}  // namespace fal::rt
