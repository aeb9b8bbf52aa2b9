#include "runtime/partition/share.h"

#include <map>
#include <numeric>
#include <random>
#include <stdexcept>

#include "runtime/base/stopwatch.h"
#include "runtime/partition/changes.h"

namespace fal::rt {
namespace {

Adjacency listsWith(HostArray<int64_t> offsets, size_t weightBytes) {
  const int64_t arcs = offsets[offsets.size() - 1];
  return {std::move(offsets), HostArray<int32_t>(arcs), Memory(arcs * weightBytes)};
}

/// Turns the arcs that `forEachRow` gives round, into lists for `slots` slots. It calls its argument with a
/// slot and its row, whose ends `slotOf` turns into slots.
template <class Rows, class SlotOf>
Adjacency turnedRound(int32_t slots, size_t weightBytes, Rows forEachRow, SlotOf slotOf) {
  HostArray<int64_t> offsets(size_t{2} + slots);
  forEachRow([&](int32_t, const Row& row) {
    for (int32_t arc = 0; arc < row.degree; ++arc) ++offsets[size_t{2} + slotOf(row.ends[arc])];
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  Adjacency lists = listsWith(std::move(offsets), weightBytes);
  char* const weights = static_cast<char*>(lists.weights.data());
  withRowBytes(weightBytes, [&](auto bytes) {
    forEachRow([&](int32_t slot, const Row& row) {
      for (int32_t arc = 0; arc < row.degree; ++arc) {
        const int64_t place = lists.offsets[size_t{1} + slotOf(row.ends[arc])]++;
        lists.ends[place] = slot;
        if (bytes > 0) std::memcpy(weights + place * bytes, row.weights + arc * bytes, bytes);
      }
    });
  });
  lists.offsets.shrink(size_t{1} + slots);
  return lists;
}

/// Finds the mirrors and the boundary, and deals out the slots.
class LayoutBuilder {
 public:
  LayoutBuilder(const Share::Source& source, const HostArray<int32_t>& marks)
      : source_(source), marks_(marks), owned_(static_cast<int32_t>(source.out.size())) {}

  /// Leaves each point's slot in its mark.
  Layout build() {
    // Until then, the mark of an own point is its row from 1 up, and that of a mirror its peer from -1 down.
    for (int32_t row = 0; row < owned_; ++row) marks_[source_.out[row].point] = row + 1;
    if (source_.mirrorsAll)
      mirrorAll();
    else
      mirrorNeighbours();
    std::vector<int32_t> slotOfRow = ownSlots();
    int32_t slots = owned_;
    for (const Peer& peer : peers_) slots += static_cast<int32_t>(peer.mirrors.size());
    layout_.shape = source_.whole;
    layout_.shape.slots = slots;
    layout_.shape.owned = owned_;
    layout_.indexOfSlot = HostArray<int32_t>(size_t{1} + slots);
    for (int32_t row = 0; row < owned_; ++row) layout_.indexOfSlot[slotOfRow[row]] = source_.out[row].point;
    link(slotOfRow);
    for (int32_t slot = 0; slot < slots; ++slot) marks_[layout_.indexOfSlot[slot]] = slot;
    return std::move(layout_);
  }

 private:
  struct Peer {
    int partition;
    std::vector<int32_t> mirrors;
    /// The own rows that it mirrors.
    RowSet shared;
  };

  Peer& peerOf(int32_t point) {
    int32_t& mark = marks_[point];
    if (mark == 0) {
      const int partition = source_.owners.of(point);
      const auto [number, isNew] = peerNumbers_.try_emplace(partition, static_cast<int32_t>(peers_.size()));
      if (isNew) peers_.push_back({partition, {}, RowSet(owned_)});
      peers_[number->second].mirrors.push_back(point);
      mark = -1 - number->second;
    }
    return peers_[-1 - mark];
  }

  /// Partitions without points too are linked with all others, since they have mirrors.
  void mirrorAll() {
    for (int partition = 0; partition < source_.partitions; ++partition) {
      if (partition == source_.partition) continue;
      peerNumbers_[partition] = static_cast<int32_t>(peers_.size());
      peers_.push_back({partition, {}, RowSet::all(owned_)});
    }
    for (int32_t point = 0; point < source_.whole.points; ++point)
      if (marks_[point] == 0) peerOf(point);
  }

  /// An edge between two partitions makes each of its ends a mirror in the other's.
  void mirrorNeighbours() {
    for (int32_t number = 0; number < owned_; ++number) {
      const Row& row = source_.out[number];
      for (int32_t arc = 0; arc < row.degree; ++arc)
        if (marks_[row.ends[arc]] <= 0) peerOf(row.ends[arc]).shared.add(number);
    }
    if (source_.in == nullptr) return;
    for (const Row& row : *source_.in) {
      if (marks_[row.point] > 0) continue;
      RowSet& shared = peerOf(row.point).shared;
      for (int32_t arc = 0; arc < row.degree; ++arc) shared.add(marks_[row.ends[arc]] - 1);
    }
  }

  std::vector<int32_t> ownSlots() {
    RowSet boundary(owned_);
    for (const Peer& peer : peers_)
      for (size_t word = 0; word < boundary.words().size(); ++word)
        boundary.words()[word] |= peer.shared.words()[word];
    layout_.firstBoundary = owned_ - static_cast<int32_t>(boundary.count());
    std::vector<int32_t> order(owned_);
    std::iota(order.begin(), order.end(), 0);
    if (source_.shuffled) std::shuffle(order.begin(), order.end(), std::mt19937(source_.partition));
    std::vector<int32_t> slotOfRow(owned_);
    int32_t next[] = {0, layout_.firstBoundary};
    for (const int32_t row : order) slotOfRow[row] = next[boundary.has(row) ? 1 : 0]++;
    return slotOfRow;
  }

  void link(const std::vector<int32_t>& slotOfRow) {
    int32_t next = owned_;
    for (const auto& [partition, number] : peerNumbers_) {
      Peer& peer = peers_[number];
      std::sort(peer.mirrors.begin(), peer.mirrors.end());
      std::copy(peer.mirrors.begin(), peer.mirrors.end(), &layout_.indexOfSlot[next]);
      const auto mirrors = static_cast<int32_t>(peer.mirrors.size());
      Link& link = layout_.links.emplace_back(
          Link{partition, next, mirrors, static_cast<int32_t>(peer.shared.count()), {}});
      next += mirrors;
      if (link.shared != layout_.boundary() || source_.shuffled)
        forEachRow(peer.shared, [&](size_t row) { link.sharedSlots.push_back(slotOfRow[row]); });
    }
  }

  const Share::Source& source_;
  const HostArray<int32_t>& marks_;
  int32_t owned_;
  Layout layout_;
  std::vector<Peer> peers_;
  std::map<int, int32_t> peerNumbers_;
};

}  // namespace

Layout replicaLayout(fal_shape whole, const Owners& ranges, int partition) {
  const std::vector<int32_t>& firsts = ranges.firstPoints;
  const auto partitions = static_cast<int>(firsts.size()) - 1;
  Layout layout;
  layout.shape = whole;
  layout.firstBoundary = layout.shape.first = firsts[partition];
  layout.shape.owned = firsts[partition + 1] - firsts[partition];
  for (int other = 0; other < partitions; ++other)
    if (other != partition)
      layout.links.push_back(
          {other, firsts[other], firsts[other + 1] - firsts[other], layout.shape.owned, {}});
  return layout;
}

Share::Share(const Source& source, const HostArray<int32_t>& slotOfIndex, Stats& stats)
    : layout_(LayoutBuilder(source, slotOfIndex).build()), weightBytes_(source.weightBytes), stats_(stats) {
  const int32_t slots = layout_.shape.slots;
  const auto slotOf = [&](int32_t index) { return slotOfIndex[index]; };
  HostArray<int64_t> offsets(size_t{1} + slots);
  for (const Row& row : source.out) offsets[size_t{1} + slotOf(row.point)] = row.degree;
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  out_ = listsWith(std::move(offsets), weightBytes_);
  layout_.shape.arcs = static_cast<int64_t>(out_.ends.size());
  for (const Row& row : source.out) {
    const int64_t begin = out_.offsets[slotOf(row.point)];
    std::transform(row.ends, row.ends + row.degree, out_.ends.data() + begin, slotOf);
    std::copy_n(row.weights, row.degree * weightBytes_,
                static_cast<char*>(out_.weights.data()) + begin * weightBytes_);
  }
  if (source.in != nullptr) {
    const auto rows = [&](const auto& visit) {
      for (const Row& row : *source.in) visit(slotOf(row.point), row);
    };
    in_ = turnedRound(slots, weightBytes_, rows, slotOf);
    for (int32_t slot = 0; slot < layout_.shape.owned; ++slot)
      layout_.shape.max_degree =
          std::max(layout_.shape.max_degree, static_cast<int32_t>(in_.offsets[slot + 1] - in_.offsets[slot]));
  }
  for (int32_t slot = 0; slot < slots; ++slot) slotOfIndex[layout_.indexOfSlot[slot]] = 0;
}

const Memory& Share::part(GraphPart which) {
  if (which == Indices) return layout_.indexOfSlot.memory();
  if (which == InEdges || which == Sources)
    throw std::logic_error("a partition lacks the numbers of its edges");
  if (which != SlotsOfIndices) return partOf(sideOf(isOutPart(which)) == 1 ? out_ : in_, which);
  if (slotsByIndex_.data() == nullptr) {
    const Stopwatch stopwatch(stats_.prepareSeconds);
    slotsByIndex_ = HostArray<int32_t>(layout_.shape.slots);
    std::iota(slotsByIndex_.begin(), slotsByIndex_.end(), 0);
    std::stable_sort(slotsByIndex_.begin(), slotsByIndex_.end(),
                     [&](int32_t a, int32_t b) { return layout_.indexOfSlot[a] < layout_.indexOfSlot[b]; });
  }
  return slotsByIndex_.memory();
}

const Adjacency& Share::inbound(bool out) {
  std::optional<Adjacency>& lists = inbound_[sideOf(out)];
  if (lists) return *lists;
  const Stopwatch stopwatch(stats_.prepareSeconds);
  const RowBlock own = {sideOf(!out) == 1 ? &out_ : &in_, layout_.shape.owned};
  const auto rows = [&](const auto& visit) {
    for (int32_t slot = 0; slot < own.count; ++slot) visit(slot, own.row(slot, weightBytes_));
  };
  return lists.emplace(
      turnedRound(layout_.shape.slots, weightBytes_, rows, [](int32_t slot) { return slot; }));
}

}  // namespace fal::rt
