#include "runtime/partition/layout.h"

#include <map>
#include <random>

#include "runtime/partition/row_set.h"

namespace fal::rt {
namespace {

/// Finds the mirrors and the boundary, and deals out the slots. An edge between two partitions makes each of
/// its ends a mirror in the other's. Half of all edges may be such, so the loops over them take no branch.
class LayoutBuilder {
 public:
  LayoutBuilder(const ShareSource& source, const HostArray<int32_t>& slotOfIndex)
      : source_(source),
        slotOfIndex_(slotOfIndex),
        owned_(static_cast<int32_t>(source.out.size())),
        own_(source.whole.points),
        mirrored_(source.mirrorsAll ? RowSet::all(source.whole.points) : RowSet(source.whole.points)),
        boundary_(source.whole.points) {}

  Layout build() {
    source_.out.forEach([&](const Row& row) { own_.add(row.point); });
    if (!source_.mirrorsAll)
      findNeighbours();
    else if (source_.partitions > 1)
      boundary_ = own_;
    std::map<int, std::vector<int32_t>> mirrors;
    // Where all is mirrored, a partition without points has links too.
    for (int other = 0; source_.mirrorsAll && other < source_.partitions; ++other)
      if (other != source_.partition) mirrors[other];
    int32_t slots = owned_;
    forEachRow(mirrored_, [&](size_t point) {
      if (own_.has(point)) return;
      mirrors[source_.owners.of(static_cast<int32_t>(point))].push_back(static_cast<int32_t>(point));
      ++slots;
    });

    Layout layout;
    layout.shape = source_.whole;
    layout.shape.slots = slots;
    layout.shape.owned = owned_;
    layout.indexOfSlot = HostArray<int32_t>(size_t{1} + slots);
    placeOwnPoints(layout);
    int32_t next = owned_;
    for (const auto& [partition, points] : mirrors) {
      std::copy(points.begin(), points.end(), &layout.indexOfSlot[next]);
      next += layout.links.emplace_back(Link{partition, next, static_cast<int32_t>(points.size()), 0, {}})
                  .mirrors;
    }
    for (int32_t slot = 0; slot < slots; ++slot) slotOfIndex_[layout.indexOfSlot[slot]] = slot;
    return layout;
  }

 private:
  void findNeighbours() {
    source_.out.forEach([&](const Row& row) {
      bool inside = true;
      for (int32_t arc = 0; arc < row.degree; ++arc) {
        mirrored_.add(row.ends[arc]);
        inside &= own_.has(row.ends[arc]);
      }
      if (!inside) boundary_.add(row.point);
    });
    for (size_t i = 0; source_.in != nullptr && i < source_.in->size(); ++i) {
      const Row row = (*source_.in)[i];
      if (own_.has(row.point)) continue;
      mirrored_.add(row.point);
      for (int32_t arc = 0; arc < row.degree; ++arc) boundary_.add(row.ends[arc]);
    }
  }

  void placeOwnPoints(Layout& layout) const {
    layout.firstBoundary = owned_ - static_cast<int32_t>(boundary_.count());
    int32_t* const first = layout.indexOfSlot.data();
    int32_t* next[] = {first, first + layout.firstBoundary};
    source_.out.forEach([&](const Row& row) { *next[boundary_.has(row.point) ? 1 : 0]++ = row.point; });
    if (!source_.shuffled) return;
    std::mt19937 random(source_.partition);
    std::shuffle(first, first + layout.firstBoundary, random);
    std::shuffle(first + layout.firstBoundary, first + owned_, random);
  }

  const ShareSource& source_;
  const HostArray<int32_t>& slotOfIndex_;
  int32_t owned_;
  /// By index.
  RowSet own_;
  RowSet mirrored_;
  RowSet boundary_;
};

}  // namespace

Layout shareLayout(const ShareSource& source, const HostArray<int32_t>& slotOfIndex) {
  return LayoutBuilder(source, slotOfIndex).build();
}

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

}  // namespace fal::rt
