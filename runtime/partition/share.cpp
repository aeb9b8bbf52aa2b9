#include "runtime/partition/share.h"

#include <map>
#include <numeric>
#include <random>
#include <stdexcept>

#include "runtime/base/stopwatch.h"
#include "runtime/driver/whole_graph.h"
#include "runtime/graph/parallel.h"
#include "runtime/graph/transform.h"
#include "runtime/partition/changes.h"

namespace fal::rt {
namespace {

/// The rows as a graph of `points` points, in which the i-th is the list of `placeOf(i)` and ends are slots.
/// What has been copied is discarded at once, so that a rank does not hold its share twice.
template <class PlaceOf>
Topology listsOf(const Rows& rows, int32_t points, ScalarType weightType, PlaceOf placeOf,
                 const HostArray<int32_t>& slotOfIndex) {
  const size_t weightBytes = sizeOf(weightType);
  Topology graph;
  graph.points = points;
  graph.weightType = weightType;
  Adjacency& lists = graph.out;
  lists.offsets = HostArray<int64_t>(size_t{1} + points);
  for (size_t i = 0; i < rows.size(); ++i) lists.offsets[size_t{1} + placeOf(i)] = rows[i].degree;
  std::partial_sum(lists.offsets.begin(), lists.offsets.end(), lists.offsets.begin());
  lists.ends = HostArray<int32_t>(lists.offsets[points]);
  lists.weights = Memory(lists.offsets[points] * weightBytes);
  parallelRanges(rows.size(), 1 << 14, [&, slots = slotOfIndex.data()](size_t first, size_t last) {
    for (size_t i = first; i < last; ++i) {
      const Row row = rows[i];
      const int64_t begin = lists.offsets[placeOf(i)];
      std::transform(row.ends, row.ends + row.degree, lists.ends.data() + begin,
                     [&](int32_t end) { return slots[end]; });
      std::copy_n(row.weights, row.degree * weightBytes,
                  static_cast<char*>(lists.weights.data()) + begin * weightBytes);
    }
    rows.discard(first, last);
  });
  return graph;
}

/// Finds the mirrors and the boundary, and deals out the slots. An edge between two partitions makes each of
/// its ends a mirror in the other's. Half of all edges may be such, so the loops over them take no branch.
class LayoutBuilder {
 public:
  LayoutBuilder(const Share::Source& source, const HostArray<int32_t>& slotOfIndex)
      : source_(source),
        slotOfIndex_(slotOfIndex),
        owned_(static_cast<int32_t>(source.out.size())),
        own_(source.whole.points),
        mirrored_(source.mirrorsAll ? RowSet::all(source.whole.points) : RowSet(source.whole.points)),
        boundary_(source.whole.points) {}

  /// Leaves each point's slot in `slotOfIndex`. The links have yet to learn what they share.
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

  const Share::Source& source_;
  const HostArray<int32_t>& slotOfIndex_;
  int32_t owned_;
  /// By index.
  RowSet own_;
  RowSet mirrored_;
  RowSet boundary_;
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
    : layout_(LayoutBuilder(source, slotOfIndex).build()), stats_(stats) {
  const int32_t slots = layout_.shape.slots;
  const auto slotOfRow = [&](size_t i) { return slotOfIndex[source.out[i].point]; };
  out_ = listsOf(source.out, slots, source.header.weightType, slotOfRow, slotOfIndex);
  out_.deleted = source.header.deleted;
  layout_.shape.arcs = out_.edges();
  if (source.in != nullptr) {
    // Numbered by their place, the rows come out in the order of their indices, as in the whole graph.
    const Rows& rows = *source.in;
    in_ = listsOf(
        rows, slots, source.header.weightType, [](size_t i) { return i; }, slotOfIndex);
    in_.out = transposed(in_);
    std::vector<int32_t> slotOfPlace(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) slotOfPlace[i] = slotOfIndex[rows[i].point];
    for (int32_t& end : in_.out.ends) end = slotOfPlace[end];
    layout_.shape.max_degree = std::max(layout_.shape.max_degree, maxDegree(in_.out));
  }

  std::vector<int32_t> boundary;
  for (size_t i = 0; i < source.out.size(); ++i)
    if (slotOfRow(i) >= layout_.firstBoundary) boundary.push_back(slotOfRow(i));
  findShared(boundary, source.mirrorsAll);
}

void Share::findShared(const std::vector<int32_t>& boundary, bool mirrorsAll) {
  std::vector<Link>& links = layout_.links;
  if (mirrorsAll || links.size() == 1) {
    for (Link& link : links) link.sharedSlots = boundary;
  } else {
    // Own points count as a link more.
    std::vector<uint32_t> linkOfSlot(layout_.shape.slots, links.size());
    for (size_t i = 0; i < links.size(); ++i)
      std::fill_n(linkOfSlot.begin() + links[i].firstMirror, links[i].mirrors, i);
    std::vector<int32_t> lastShared(links.size() + 1, -1);
    for (const int32_t slot : boundary) {
      lastShared.back() = slot;
      for (int side = sideOf(false); side <= 1; ++side) {
        const Adjacency& lists = (side == 1 ? out_ : in_).out;
        for (int64_t arc = lists.offsets[slot]; arc < lists.offsets[slot + 1]; ++arc)
          if (const uint32_t link = linkOfSlot[lists.ends[arc]]; lastShared[link] != slot)
            links[link].sharedSlots.push_back(lastShared[link] = slot);
      }
    }
  }
  for (Link& link : links) {
    link.shared = static_cast<int32_t>(link.sharedSlots.size());
    if (link.shared == layout_.boundary() && std::is_sorted(link.sharedSlots.begin(), link.sharedSlots.end()))
      link.sharedSlots = std::vector<int32_t>();
  }
}

const Memory& Share::part(GraphPart which) {
  if (which == Indices) return layout_.indexOfSlot.memory();
  if (which >= OutEdges) return unchangingPart(which, out_);
  if (which == InEdges || which == Sources)
    throw std::logic_error("a partition lacks the numbers of its edges");
  if (which != SlotsOfIndices) return partOf((sideOf(isOutPart(which)) == 1 ? out_ : in_).out, which);
  if (slotsByIndex_.data() == nullptr) {
    const Stopwatch stopwatch(stats_.prepareSeconds);
    slotsByIndex_ = HostArray<int32_t>(layout_.shape.slots);
    std::iota(slotsByIndex_.begin(), slotsByIndex_.end(), 0);
    std::stable_sort(slotsByIndex_.begin(), slotsByIndex_.end(),
                     [&](int32_t a, int32_t b) { return layout_.indexOfSlot[a] < layout_.indexOfSlot[b]; });
  }
  return slotsByIndex_.memory();
}

const Memory& Share::inbound(GraphPart which) {
  const bool out = isOutPart(which);
  std::optional<Adjacency>& lists = inbound_[sideOf(out)];
  if (!lists) {
    const Stopwatch stopwatch(stats_.prepareSeconds);
    lists.emplace(transposed(sideOf(!out) == 1 ? out_ : in_));
  }
  return partOf(*lists, which);
}

}  // namespace fal::rt
