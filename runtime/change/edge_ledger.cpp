#include "runtime/change/edge_ledger.h"

#include <algorithm>

#include "runtime/program/host_prelude.h"

namespace fal::rt {
namespace {

/// Indices are taken again only past this many holes, so that the edges of a small job have small numbers.
constexpr size_t idleHoles = 256;

size_t capacityFor(int64_t indices) { return indices + indices / 8 + idleHoles; }

}  // namespace

EdgeLedger::EdgeLedger(const Topology& graph, ArrayWatcher& watcher)
    : watcher_(watcher), indices_(graph.edges()), records_(capacityFor(indices_)) {
  parallelPoints(graph.out, [&](int32_t first, int32_t last) {
    for (int32_t p = first; p < last; ++p)
      for (int64_t e = graph.out.offsets[p]; e < graph.out.offsets[p + 1]; ++e)
        records_[e] = {p, graph.out.ends[e], 0};
  });
}

EdgeLedger::EdgeLedger(const EdgeLedger& other, ArrayWatcher& watcher)
    : watcher_(watcher), indices_(other.indices_), records_(other.records_.copy()), vacant_(other.vacant_) {
  if (other.list_.data() == nullptr) return;
  list_ = other.list_.copy();
  places_ = other.places_.copy();
}

EdgeLedger::EdgeLedger(ByteReader& saved, ArrayWatcher& watcher)
    : watcher_(watcher), indices_(saved.value<int64_t>()), records_(capacityFor(indices_)) {
  saved.copyTo(records_.data(), indices_ * sizeof(fal_edge_record));
  const auto vacant = saved.list<std::vector<int64_t>>();
  vacant_.assign(vacant.begin(), vacant.end());
  if (saved.empty()) return;
  list();
  saved.copyTo(list_.data(), count() * sizeof(int64_t));
  for (int64_t place = 0; place < count(); ++place) places_[fal_edge_index(list_[place])] = place;
}

void EdgeLedger::save(std::string& bytes) const {
  (bytes += bytesOf(&indices_)) += bytesOf(records_.data(), indices_);
  appendList(std::vector<int64_t>(vacant_.begin(), vacant_.end()), bytes);
  if (list_.data() != nullptr) bytes += bytesOf(list_.data(), count());
}

const HostArray<int64_t>& EdgeLedger::list() {
  if (list_.data() != nullptr) return list_;
  list_ = HostArray<int64_t>(records_.size());
  places_ = HostArray<int64_t>(records_.size());
  for (int64_t index = 0, place = 0; index < indices_; ++index) {
    if ((records_[index].stamp & FAL_VACANT) != 0) continue;
    places_[index] = place;
    list_[place++] = index | int64_t{records_[index].stamp} << FAL_INDEX_BITS;
  }
  return list_;
}

void EdgeLedger::setListed(int64_t place, int64_t edge) {
  list_[place] = edge;
  places_[fal_edge_index(edge)] = place;
  watcher_.wrote(list_.memory(), place * sizeof edge, sizeof edge);
}

void EdgeLedger::makeRoomForOne() {
  if (static_cast<size_t>(indices_) < records_.size()) return;
  watcher_.willMove();
  records_.grow(capacityFor(indices_));
  if (list_.data() == nullptr) return;
  list_.grow(records_.size());
  places_.grow(records_.size());
}

int64_t EdgeLedger::add(int32_t source, int32_t target) {
  int64_t index = indices_;
  if (vacant_.size() > idleHoles) {
    index = vacant_.front();
    vacant_.pop_front();
  } else {
    makeRoomForOne();
    ++indices_;
  }
  fal_edge_record& record = records_[index];
  record = {source, target, record.stamp & ~FAL_VACANT};
  watcher_.wrote(records_.memory(), index * sizeof record, sizeof record);
  const int64_t edge = index | int64_t{record.stamp} << FAL_INDEX_BITS;
  if (list_.data() != nullptr) setListed(count() - 1, edge);
  return edge;
}

void EdgeLedger::remove(int64_t edge) {
  const int64_t index = fal_edge_index(edge);
  fal_edge_record& record = records_[index];
  record.stamp = (record.stamp + 1) % (1U << (63 - FAL_INDEX_BITS)) | FAL_VACANT;
  watcher_.wrote(records_.memory(), index * sizeof record, sizeof record);
  vacant_.push_back(index);
  if (list_.data() != nullptr) setListed(places_[index], list_[count()]);
}

}  // namespace fal::rt
