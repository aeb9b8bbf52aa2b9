#include "runtime/program/containers.h"

#include <numeric>

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"

namespace fal::rt {

PerElement::PerElement(Graph& graph, bool perEdge, size_t valueBytes)
    : graph_(graph), perEdge_(perEdge), valueBytes_(valueBytes) {
  if (perEdge_) graph_.edgeProperties().push_back(this);
}

PerElement::~PerElement() {
  if (!perEdge_) return;
  std::vector<PerElement*>& properties = graph_.edgeProperties();
  properties.erase(std::find(properties.begin(), properties.end(), this));
}

void PerElement::rearrange(const HostArray<int64_t>& originals) {
  if (count_ < 0) return;
  const auto* old = static_cast<const char*>(values());
  const std::vector<char> before(old, old + count_ * valueBytes_);
  count_ = static_cast<long>(originals.size());
  reallocate(count_ * valueBytes_, 0);
  auto* after = static_cast<char*>(onHost().data());
  initialise(after, 0, count_);
  for (long i = 0; i < count_; ++i)
    if (originals[i] >= 0)
      std::memcpy(after + i * valueBytes_, &before[originals[i] * valueBytes_], valueBytes_);
}

void PerElement::restart(long element) {
  if (element >= count_) return;
  auto* all = static_cast<char*>(values());
  std::memset(all + element * valueBytes_, 0, valueBytes_);
  initialise(all, element, element + 1);
}

void PerElement::fit(int64_t /*items*/) {
  const long count = wanted();
  if (count == count_) return;
  const long kept = std::clamp(count_, 0L, count);
  if (kept > 0 && kept < count)
    extend(count * valueBytes_);
  else
    reallocate(count * valueBytes_, kept * valueBytes_);
  if (kept == 0 && startsAtZero())
    markZero();
  else
    initialise(onHost().data(), kept, count);
  count_ = count;
}

void PerElement::save(std::string& bytes) {
  if (const void* first = firstValue()) bytes.append(static_cast<const char*>(first), valueBytes_);
  const auto* all = static_cast<const char*>(values());
  bytes.append(all, count_ * valueBytes_);
}

void PerElement::restore(ByteReader& bytes) {
  if (void* first = firstValue()) bytes.copyTo(first, valueBytes_);
  forget();
  fitUnfilled();
  bytes.copyTo(onHost().data(), count_ * valueBytes_);
  if (!bytes.empty()) throw Error("the checkpoint has a property of a larger graph");
}

bool PerElement::fitUnfilled() {
  if (count_ >= 0) return Store::fitUnfilled();
  count_ = wanted();
  reallocate(count_ * valueBytes_, 0);
  return true;
}

bool PerElement::isZero(const void* value, size_t bytes) {
  const auto* pattern = static_cast<const char*>(value);
  return std::all_of(pattern, pattern + bytes, [](char byte) { return byte == 0; });
}

void PerElement::fillWith(void* zeros, long count, const void* value, size_t bytes) {
  if (count == 0 || isZero(value, bytes)) return;
  // Doubles the filled part until it is as much as stays in the cache, then repeats that.
  constexpr size_t mostAtOnce = 16384;
  auto* all = static_cast<char*>(zeros);
  std::memcpy(all, value, bytes);
  size_t run = bytes;
  for (size_t filled = bytes, total = count * bytes; filled < total;) {
    const size_t more = std::min(run, total - filled);
    std::memcpy(all + filled, all, more);
    filled += more;
    if (filled <= mostAtOnce) run = filled;
  }
}

void Set::initialise(void* all, long first, long last) {
  std::iota(static_cast<int*>(all) + first, static_cast<int*>(all) + last, static_cast<int>(first));
}

void Set::copy(Set& other) {
  const int* from = other.host();
  int* to = host();
  if (other.usedBytes() != usedBytes()) throw Error("cannot assign a set to one of another number of points");
  std::memmove(to, from, usedBytes());
}

Bag::Bag(size_t itemBytes) : itemBytes_(itemBytes) { reallocate(sizeof(fal_bag), 0); }

void Bag::fit(int64_t items) {
  if (items <= host()->capacity) return;
  reallocate(sizeof(fal_bag) + items * itemBytes_, usedBytes());
  host()->capacity = static_cast<uint>(items);
}

void Bag::grow(long size) {
  checkItemCount(size);
  fit(std::clamp(2 * size, 256L, FAL_MOST_ITEMS));
}

void Bag::save(std::string& bytes) {
  const uint64_t size = host()->size;
  (bytes += bytesOf(&size)).append(FAL_ITEMS(char, host()), size * itemBytes_);
}

void Bag::restore(ByteReader& bytes) {
  resize(static_cast<long>(bytes.value<uint64_t>()));
  bytes.copyTo(host() + 1, host()->size * itemBytes_);
}

void Bag::copy(Bag& other) {
  resize(other.host()->size);
  std::memmove(host() + 1, other.host() + 1, host()->size * itemBytes_);
}

}  // namespace fal::rt
