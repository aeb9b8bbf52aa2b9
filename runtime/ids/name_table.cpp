#include "runtime/ids/name_table.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "runtime/base/error.h"

namespace fal::rt {
namespace {

constexpr size_t wordBytes = 8;
/// The code in the record of a name that another thread entered first.
constexpr uint32_t unused = UINT32_MAX;

size_t recordBytes(std::string_view name) {
  return wordBytes + (name.size() + wordBytes - 1) / wordBytes * wordBytes;
}

uint32_t hashOf(std::string_view name) { return std::hash<std::string_view>()(name) >> 32; }

}  // namespace

NameTable::Record NameTable::recordIn(uint64_t slot) const {
  return {records_.data() + static_cast<uint32_t>(slot) * wordBytes - wordBytes};
}

std::shared_lock<std::shared_mutex> NameTable::claim(size_t names, size_t bytes) {
  const std::lock_guard lock(claims_);
  if ((claimedNames_ + names) * 3 > slots_.size() * 2 || claimedBytes_ + bytes > records_.size()) {
    const std::lock_guard alone(growth_);
    grow(codes_ + names, usedBytes_ + bytes);
  }
  claimedNames_ += names;
  claimedBytes_ += bytes;
  return std::shared_lock(growth_);
}

/// Leaves a margin, or else threads would take turns when their claims together do not fit.
void NameTable::grow(size_t names, size_t bytes) {
  if (names > INT32_MAX) throw Error("there are more than 2147483647 points");
  if (bytes >= wordBytes * UINT32_MAX) throw Error("the ids together are longer than 32 GiB");
  if (bytes * 2 > records_.size()) {
    HostArray<char> larger(std::min(std::max(bytes * 3, size_t{1} << 21), wordBytes * UINT32_MAX));
    std::copy_n(records_.data(), usedBytes_.load(), larger.data());
    records_ = std::move(larger);
  }
  if (names * 2 <= slots_.size()) return;
  const HostArray<uint64_t> old = std::move(slots_);
  slots_ = HostArray<uint64_t>(std::min(std::max(names * 3, size_t{1} << 16), size_t{1} << 32));
  // Homes are in the order of the hashes, so both tables are passed through from front to back.
  for (const uint64_t slot : old) {
    if (slot == 0) continue;
    size_t i = home(slot >> 32);
    while (slots_[i] != 0) i = i + 1 == slots_.size() ? 0 : i + 1;
    slots_[i] = slot;
  }
}

char* NameTable::addRecord(std::string_view name) {
  char* record = &records_[usedBytes_.fetch_add(recordBytes(name), std::memory_order_relaxed)];
  const std::array<uint32_t, 2> head{static_cast<uint32_t>(codes_.fetch_add(1, std::memory_order_relaxed)),
                                     static_cast<uint32_t>(name.size())};
  std::memcpy(record, head.data(), wordBytes);
  name.copy(record + wordBytes, name.size());
  return record;
}

void NameTable::encodeBatch(const std::string_view* names, size_t count, uint32_t* codes) {
  constexpr size_t ahead = 16;
  std::array<uint32_t, batchSize + 2 * ahead> hashes{};
  size_t spareNames = count;
  size_t spareBytes = 0;
  for (size_t i = 0; i < count; ++i) {
    hashes[i] = hashOf(names[i]);
    spareBytes += recordBytes(names[i]);
  }
  const auto room = claim(spareNames, spareBytes);
  const auto slotAt = [&](size_t i) { return __atomic_load_n(&slots_[i], __ATOMIC_ACQUIRE); };
  const auto after = [size = slots_.size()](size_t i) { return i + 1 == size ? 0 : i + 1; };
  const auto codeOf = [&](std::string_view name, uint64_t hash) {
    char* added = nullptr;
    for (size_t i = home(hash);; i = after(i)) {
      uint64_t slot = slotAt(i);
      if (slot == 0) {
        if (added == nullptr) {
          added = addRecord(name);
          --spareNames;
          spareBytes -= recordBytes(name);
        }
        const uint64_t filled = hash << 32 | ((added - records_.data()) / wordBytes + 1);
        if (__atomic_compare_exchange_n(&slots_[i], &slot, filled, false, __ATOMIC_RELEASE,
                                        __ATOMIC_ACQUIRE)) {
          return Record{added}.code();
        }
      }
      if (slot >> 32 != hash || recordIn(slot).name() != name) continue;
      if (added != nullptr) std::memcpy(added, &unused, sizeof unused);
      return recordIn(slot).code();
    }
  };
  for (size_t i = 0; i < count; ++i) {
    __builtin_prefetch(&slots_[home(hashes[i + 2 * ahead])]);
    const size_t soon = home(hashes[i + ahead]);
    const uint64_t likely = slotAt(slotAt(soon) >> 32 == hashes[i + ahead] ? soon : after(soon));
    const char* name = records_.data() + static_cast<uint32_t>(likely) * wordBytes;
    __builtin_prefetch(name - 1);
    __builtin_prefetch(name + 31);
    codes[i] = codeOf(names[i], hashes[i]);
  }
  claimedNames_ -= spareNames;
  claimedBytes_ -= spareBytes;
}

void NameTable::encode(const std::string_view* names, size_t count, uint32_t* codes) {
  for (size_t i = 0; i < count; i += batchSize)
    encodeBatch(names + i, std::min(batchSize, count - i), codes + i);
}

void NameTable::encodeNumbers(uint32_t* numbers, size_t count) {
  constexpr size_t mostDigits = 10;
  std::vector<char> text(std::min(count, batchSize) * mostDigits);
  std::vector<std::string_view> names(std::min(count, batchSize));
  for (size_t first = 0; first < count; first += batchSize) {
    const size_t length = std::min(batchSize, count - first);
    for (size_t i = 0; i < length; ++i) {
      char* start = &text[i * mostDigits];
      names[i] =
          std::string_view(start, std::to_chars(start, start + mostDigits, numbers[first + i]).ptr - start);
    }
    encodeBatch(names.data(), length, numbers + first);
  }
}

std::vector<NameTable::Record> NameTable::records() const {
  std::vector<Record> all;
  all.reserve(codes_);
  for (size_t place = 0; place < usedBytes_;) {
    const Record record{&records_[place]};
    if (record.code() != unused) all.push_back(record);
    place += recordBytes(record.name());
  }
  return all;
}

void NameTable::clear() {
  slots_ = {};
  records_ = {};
  claimedNames_ = claimedBytes_ = codes_ = usedBytes_ = 0;
}

}  // namespace fal::rt
