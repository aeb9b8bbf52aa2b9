#include "runtime/partition/replica.h"

#include "runtime/program/host_prelude.h"

namespace fal::rt {
namespace {

using Kind = Merge::Kind;

fal_bag& bagAt(char* bytes) { return *reinterpret_cast<fal_bag*>(bytes); }

RowSet rootsIn(DeviceArray& set) {
  const auto* parents = reinterpret_cast<const uint32_t*>(set.read(0, set.size()));
  return rowsWhere(
      set.size() / sizeof(uint32_t), [](size_t, size_t) { return true; },
      [=](size_t point) { return parents[point] == static_cast<uint32_t>(point); });
}

}  // namespace

Replica::Replica(Store& store, bool written, const Deal& deal)
    : deal_(deal),
      headBytes_(store.headBytes()),
      itemBytes_(store.itemBytes()),
      drafts_(deal.localCount()),
      roots_(deal.localCount()),
      sizes_(deal.localCount()) {
  copies_.push_back(nullptr);
  for (int local = 1; local < deal.localCount(); ++local) {
    if (!written && deal.devices[local] == deal.devices[local - 1]) {
      copies_.push_back(copies_.back());
      continue;
    }
    const Memory& master = store.onHost();
    copies_.push_back(&owned_.emplace_back(*deal.devices[local], master.size()));
    std::memcpy(copies_.back()->onHost(), master.data(), store.usedBytes());
  }
  std::replace(copies_.begin(), copies_.end(), static_cast<DeviceArray*>(nullptr),
               &store.onDevice(*deal.devices[0]));
}

Replica::Extent Replica::extentOf(const Merge& merge, char* bytes) const {
  const size_t rowBytes = std::max<size_t>(sizeOf(merge.type), 1);
  const size_t used =
      itemBytes_ > 0 ? fal_bag_size(&bagAt(bytes)) * itemBytes_ : copies_[0]->size() - headBytes_;
  return {bytes + headBytes_, used / rowBytes, rowBytes};
}

void Replica::beginStage(int local, const Merge& merge) {
  DeviceArray& array = copy(local);
  if (itemBytes_ > 0) sizes_[local] = bagAt(array.read(0, headBytes_)).size;
  if (merge.kind == Kind::Union) roots_[local] = rootsIn(array);
  if (merge.kind == Kind::Append || merge.kind == Kind::Union) return;
  const Extent extent = extentOf(merge, array.onHost());
  drafts_[local].begin(merge, extent.values, extent.rows, extent.rowBytes);
}

void Replica::send(int local, const Merge& merge, Message& message) {
  DeviceArray& array = copy(local);
  if (merge.kind == Kind::Union) {
    // Only a root that got a parent is news; other parents move up their own trees.
    RowSet joined = std::move(roots_[local]);
    const RowSet left = rootsIn(array);
    for (size_t word = 0; word < left.words().size(); ++word) joined.words()[word] &= ~left.words()[word];
    return putChanges(message, joined, array.data(), sizeof(int32_t));
  }
  if (merge.kind != Kind::Append) drafts_[local].end(message, array.onHost() + headBytes_);
  if (itemBytes_ == 0) return;
  fal_bag& bag = bagAt(array.read(0, headBytes_));
  const int64_t added = fal_bag_size(&bag) - sizes_[local];
  const size_t first = headBytes_ + sizes_[local] * itemBytes_;
  const size_t bytes = std::max<int64_t>(added, 0) * itemBytes_;
  message.put(added);
  message.put(array.read(first, bytes) + first, bytes);
  bag.size = sizes_[local];
  array.wrote(0, headBytes_);
}

void Replica::join(int partition, Message& message) {
  const Changes changes(message, copy(0).size() / sizeof(int32_t), sizeof(int32_t));
  for (int local = 0; local < deal_.localCount(); ++local) {
    if (deal_.first + local == partition || changes.empty()) continue;
    auto* parents = reinterpret_cast<int32_t*>(copy(local).onHost());
    changes.forEach([&](size_t row, const char* value) {
      const auto point = static_cast<int32_t>(row);
      const int32_t parent = *reinterpret_cast<const int32_t*>(value);
      if (parents[point] == point)
        parents[point] = parent;
      else
        fal_union(true, parents, point, parent);
    });
  }
}

int64_t Replica::receive(const Merge& merge, const std::vector<std::pair<int, Message*>>& senders) {
  int64_t size = itemBytes_ > 0 ? bagAt(copy(0).read(0, headBytes_)).size : 0;
  const int64_t capacity = itemBytes_ > 0 ? bagAt(copy(0).data()).capacity : 0;
  const Extent extent = extentOf(merge, copy(0).data());
  for (const auto& [partition, message] : senders) {
    if (merge.kind == Kind::Union) {
      join(partition, *message);
    } else if (merge.kind != Kind::Append) {
      const Changes changes(*message, extent.rows, extent.rowBytes);
      for (DeviceArray* array : copies_)
        if (!changes.empty()) applyChanges(merge, changes, array->onHost() + headBytes_, extent.rowBytes);
    }
    if (itemBytes_ == 0) continue;
    const auto added = message->take<int64_t>();
    const size_t first = headBytes_ + size * itemBytes_;
    const size_t bytes = std::max<int64_t>(added, 0) * itemBytes_;
    const char* items = message->take<char>(bytes);
    size += added;
    if (size > capacity) continue;
    for (DeviceArray* array : copies_) {
      std::copy_n(items, bytes, array->data() + first);
      array->wrote(first, bytes);
      bagAt(array->read(0, headBytes_)).size = static_cast<uint32_t>(size);
      array->wrote(0, headBytes_);
    }
  }
  return size > capacity ? size : 0;
}

}  // namespace fal::rt
