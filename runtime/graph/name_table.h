// Gives names short codes, for many threads at once.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace fal::rt {

class NameTable {
 public:
  struct Entry {
    std::string_view name;
    uint32_t code = 0;
  };

  /// Sets the code of each entry; equal names get equal codes. Large batches are much the fastest.
  void encode(std::vector<Entry>& batch);
  /// Replaces numbers by the codes of their spellings.
  void encodeNumbers(uint32_t* numbers, size_t count);
  /// Every name, in no order. The views last until the table changes.
  std::vector<Entry> entries();
  void clear();

 private:
  static constexpr uint32_t shardCount = 64;

  /// An open hash table over records that lie one after another: code, length, bytes.
  struct Shard {
    std::mutex mutex;
    /// The top of the hash, and the place where the record's bytes begin. 0 is free.
    std::vector<uint64_t> slots;
    std::string records;
    uint32_t count = 0;

    Entry entryAt(uint64_t slot) const;
    void reserve(size_t more);
    uint32_t codeOf(std::string_view name, uint64_t hash);
    void prefetchRecord(uint64_t hash) const;
    size_t home(uint64_t hash) const { return (hash / shardCount) & (slots.size() - 1); }
  };

  std::array<Shard, shardCount> shards_;
};

}  // namespace fal::rt
