#include "runtime/graph/name_table.h"

#include <charconv>
#include <numeric>

#include "runtime/base/error.h"
#include "runtime/graph/weights.h"

namespace fal::rt {
namespace {

constexpr uint64_t placeMask = (uint64_t{1} << 40) - 1;

uint64_t hashOf(std::string_view name) { return std::hash<std::string_view>()(name); }

}  // namespace

NameTable::Entry NameTable::Shard::entryAt(uint64_t slot) const {
  const char* bytes = records.data() + (slot & placeMask);
  return {{bytes, loadAs<uint32_t>(bytes - 4)}, loadAs<uint32_t>(bytes - 8)};
}

void NameTable::Shard::reserve(size_t more) {
  size_t size = std::max<size_t>(slots.size(), 16);
  while (size * 2 < (count + more) * 3) size *= 2;
  if (size == slots.size()) return;
  slots.assign(size, 0);
  for (size_t place = 8; place <= records.size();) {
    const std::string_view name = entryAt(place).name;
    const uint64_t hash = hashOf(name);
    size_t i = home(hash);
    while (slots[i] != 0) i = (i + 1) & (size - 1);
    slots[i] = (hash & ~placeMask) | place;
    place += name.size() + 8;
  }
}

uint32_t NameTable::Shard::codeOf(std::string_view name, uint64_t hash) {
  size_t i = home(hash);
  for (; slots[i] != 0; i = (i + 1) & (slots.size() - 1)) {
    if (((slots[i] ^ hash) & ~placeMask) != 0) continue;
    const Entry entry = entryAt(slots[i]);
    if (entry.name == name) return entry.code;
  }
  if (count == UINT32_MAX / shardCount) throw Error("there are more than 2147483647 points");
  const std::array<uint32_t, 2> head{count++ * shardCount + static_cast<uint32_t>(hash % shardCount),
                                     static_cast<uint32_t>(name.size())};
  records.append(static_cast<const char*>(static_cast<const void*>(head.data())), sizeof head);
  slots[i] = (hash & ~placeMask) | records.size();
  records += name;
  return head[0];
}

void NameTable::Shard::prefetchRecord(uint64_t hash) const {
  __builtin_prefetch(records.data() + (slots[home(hash)] & placeMask));
}

void NameTable::encode(std::vector<Entry>& batch) {
  // Ordered by shard, the batch takes each lock once, and its misses in the cache can overlap.
  struct Pending {
    uint64_t hash;
    Entry* entry;
  };
  std::vector<uint64_t> hashes(batch.size());
  std::array<size_t, shardCount + 1> starts{};
  for (size_t i = 0; i < batch.size(); ++i) {
    hashes[i] = hashOf(batch[i].name);
    ++starts[hashes[i] % shardCount];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Pending> pending(batch.size());
  for (size_t i = batch.size(); i-- > 0;) pending[--starts[hashes[i] % shardCount]] = {hashes[i], &batch[i]};

  for (size_t turn = 0; turn < shardCount && !batch.empty(); ++turn) {
    // Threads begin at different shards, so that they do not queue.
    const size_t index = (turn + hashes.back()) % shardCount;
    const size_t end = starts[index + 1];
    Shard& shard = shards_[index];
    const std::lock_guard lock(shard.mutex);
    shard.reserve(end - starts[index]);
    for (size_t i = starts[index]; i < end; ++i) {
      if (i + 16 < end) __builtin_prefetch(&shard.slots[shard.home(pending[i + 16].hash)]);
      if (i + 8 < end) shard.prefetchRecord(pending[i + 8].hash);
      pending[i].entry->code = shard.codeOf(pending[i].entry->name, pending[i].hash);
    }
  }
}

void NameTable::encodeNumbers(uint32_t* numbers, size_t count) {
  constexpr size_t mostDigits = 10;
  std::vector<char> text(count * mostDigits);
  std::vector<Entry> batch(count);
  char* next = text.data();
  for (size_t i = 0; i < count; ++i) {
    char* end = std::to_chars(next, next + mostDigits, numbers[i]).ptr;
    batch[i].name = std::string_view(next, end - next);
    next = end;
  }
  encode(batch);
  for (size_t i = 0; i < count; ++i) numbers[i] = batch[i].code;
}

void NameTable::clear() {
  for (Shard& shard : shards_) {
    shard.slots = std::vector<uint64_t>();
    std::string().swap(shard.records);
    shard.count = 0;
  }
}

std::vector<NameTable::Entry> NameTable::entries() {
  std::vector<Entry> all;
  size_t total = 0;
  for (Shard& shard : shards_) {
    shard.slots = std::vector<uint64_t>();  // `reserve` makes them again
    total += shard.count;
  }
  all.reserve(total);
  for (const Shard& shard : shards_) {
    for (size_t place = 8; place <= shard.records.size(); place += all.back().name.size() + 8) {
      all.push_back(shard.entryAt(place));
    }
  }
  return all;
}

}  // namespace fal::rt
