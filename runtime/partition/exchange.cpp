#include "runtime/partition/exchange.h"

#include <cstring>

namespace fal::rt {

const Buffer& Exchange::copyOf(const Array& array, int partition) {
  Copy& copy = copies_.emplace_back(Copy{array, partition, Memory(array.master->size()), {}, false});
  copy.buffer = partitions_.device(partition).share(copy.memory);
  return copy.buffer;
}

void Exchange::transfer(Copy& copy, bool toHost) {
  const Memory& master = *copy.array.master;
  if (master.size() == 0) return;
  const cl::CommandQueue& queue = partitions_.device(copy.partition).queue();
  void* mapped = queue.enqueueMapBuffer(copy.buffer.get(), CL_TRUE, toHost ? CL_MAP_READ : CL_MAP_WRITE, 0,
                                        master.size());
  void* to = toHost ? master.data() : mapped;
  const void* from = toHost ? mapped : master.data();
  if (const size_t rowBytes = copy.array.rowBytes; rowBytes == 0) {
    std::memcpy(to, from, master.size());
  } else {
    const Slots& slots = partitions_.slots(copy.partition, static_cast<int32_t>(master.size() / rowBytes));
    gatherRows(to, from, toHost ? slots.slotOfIndex : slots.indexOfSlot, rowBytes);
  }
  queue.enqueueUnmapMemObject(copy.buffer.get(), mapped);
}

void Exchange::beginTurn(int partition) {
  for (Copy& copy : copies_) {
    if (copy.partition != partition || copy.current) continue;
    transfer(copy, false);
    copy.current = true;
    if (copy.array.written && partitions_.count() > 1)
      stats_.bytesSent += static_cast<int64_t>(copy.memory.size());
  }
}

void Exchange::endTurn(int partition) {
  for (Copy& copy : copies_) {
    if (!copy.array.written) continue;
    copy.current = copy.partition == partition;
    if (copy.current) transfer(copy, true);
  }
  partitions_.device(partition).queue().finish();
}

}  // namespace fal::rt
