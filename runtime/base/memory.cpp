#include "runtime/base/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>

#include "runtime/base/error.h"

namespace fal::rt {
namespace {

constexpr size_t hugePage = size_t{2} << 20;

size_t roundUp(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

size_t pageSize() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

size_t pagesFor(size_t bytes) { return roundUp(bytes + Memory::slack, pageSize()); }

}  // namespace

Memory::Memory(size_t bytes) : size_(bytes), mapped_(pagesFor(bytes)) {
  const size_t spare = bytes >= hugePage ? hugePage : 0;
  void* start = bytes > SIZE_MAX / 2 ? MAP_FAILED
                                     : mmap(nullptr, mapped_ + spare, PROT_READ | PROT_WRITE,
                                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw Error("out of memory: cannot allocate " + std::to_string(bytes) + " bytes");
  data_ = start;
  if (spare == 0) return;

  const auto address = reinterpret_cast<uintptr_t>(start);
  const size_t skipped = roundUp(address, hugePage) - address;
  data_ = static_cast<char*>(start) + skipped;
  if (skipped > 0) munmap(start, skipped);
  munmap(static_cast<char*>(data_) + mapped_, spare - skipped);
  madvise(data_, mapped_, MADV_HUGEPAGE);
}

Memory::~Memory() {
  if (data_ != nullptr) munmap(data_, mapped_);
}

void discardPages(const void* begin, const void* end) {
  const auto address = reinterpret_cast<uintptr_t>(begin);
  const size_t first = roundUp(address, pageSize());
  const size_t last = reinterpret_cast<uintptr_t>(end) / pageSize() * pageSize();
  if (first < last)
    madvise(static_cast<char*>(const_cast<void*>(begin)) + (first - address), last - first, MADV_DONTNEED);
}

void Memory::shrink(size_t bytes) {
  if (bytes >= size_) return;
  const size_t kept = pagesFor(bytes);
  if (kept < mapped_) munmap(static_cast<char*>(data_) + kept, mapped_ - kept);
  mapped_ = kept;
  size_ = bytes;
}

void Memory::grow(size_t bytes) {
  if (pagesFor(bytes) > mapped_) {
    Memory larger(std::max(bytes, 2 * size_));
    std::copy_n(static_cast<const char*>(data_), size_, static_cast<char*>(larger.data_));
    swap(larger);
  } else {
    // The slack may hold what `shrink` left.
    std::memset(static_cast<char*>(data_) + size_, 0, std::min(bytes - size_, pageSize() + slack));
  }
  size_ = bytes;
}

Memory Memory::copy() const {
  Memory made(size_);
  std::copy_n(static_cast<const char*>(data_), size_, static_cast<char*>(made.data_));
  return made;
}

size_t Memory::mapFile(int descriptor, uint64_t offset) {
  // The last page stays anonymous, so that the slack is there and is zero.
  const size_t whole = size_ / pageSize() * pageSize();
  if (whole == 0 || offset % pageSize() != 0) return 0;
  if (mmap(data_, whole, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, descriptor,
           static_cast<off_t>(offset)) != MAP_FAILED) {
    return whole;
  }
  *this = Memory(size_);  // A failed call may have taken the old pages away.
  return 0;
}

}  // namespace fal::rt
