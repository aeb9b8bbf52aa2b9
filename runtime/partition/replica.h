// A store that is not by point, of which every partition has all.
#pragma once

#include "runtime/partition/merging.h"
#include "runtime/partition/partitions.h"
#include "runtime/storage/store.h"

namespace fal::rt {

/// For one run of a region. The store itself serves the first partition of this rank.
class Replica {
 public:
  Replica(Store& store, bool written, const Deal& deal);

  DeviceArray& copy(int local) { return *copies_[local]; }

  void beginStage(int local, const Merge& merge);
  /// Adds what a partition did in the stage, and undoes it unless it is a union.
  void send(int local, const Merge& merge, Message& message);
  /// Applies to every copy what `send` wrote for each of these partitions in turn. Gives the room that a
  /// collection needs if it has too little, and otherwise 0.
  int64_t receive(const Merge& merge, const std::vector<std::pair<int, Message*>>& senders);

 private:
  /// The values that a merge goes through.
  struct Extent {
    char* values;
    size_t rows;
    size_t rowBytes;
  };

  Extent extentOf(const Merge& merge, char* bytes) const;
  void join(int partition, Message& message);

  const Deal& deal_;
  size_t headBytes_;
  /// 0 unless it is a collection.
  size_t itemBytes_;
  std::vector<DeviceArray*> copies_;
  std::deque<DeviceArray> owned_;
  std::vector<Draft> drafts_;
  /// A set's roots, and a collection's size, when the stage began.
  std::vector<RowSet> roots_;
  std::vector<uint32_t> sizes_;
};

}  // namespace fal::rt
