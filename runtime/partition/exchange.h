// Keeps the partitions' copies of a region's arrays in step. Partitions take turns, and what one wrote is
// passed on whole through the host, which is right for every kind of write.
#pragma once

#include <vector>

#include "runtime/partition/partitions.h"

namespace fal::rt {

class Exchange {
 public:
  struct Array {
    /// The host's copy, in index order.
    const Memory* master = nullptr;
    /// The bytes of each point's row, or 0 if the array is not by point.
    size_t rowBytes = 0;
    bool written = false;
  };

  Exchange(Partitions& partitions, Stats& stats) : partitions_(partitions), stats_(stats) {}

  /// The partition's copy of an array, which takes part in the exchange from now on.
  const Buffer& copyOf(const Array& array, int partition);
  /// Brings the partition's copies up to date before its turn.
  void beginTurn(int partition);
  /// Takes what the partition wrote back to the host.
  void endTurn(int partition);

 private:
  struct Copy {
    Array array;
    int partition = 0;
    Memory memory;
    Buffer buffer;
    bool current = false;
  };

  void transfer(Copy& copy, bool toHost);

  Partitions& partitions_;
  Stats& stats_;
  std::deque<Copy> copies_;
};

}  // namespace fal::rt
