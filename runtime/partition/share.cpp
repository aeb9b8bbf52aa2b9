#include "runtime/partition/share.h"

#include <numeric>
#include <stdexcept>

#include "runtime/base/parallel.h"
#include "runtime/base/stopwatch.h"
#include "runtime/graph/transform.h"
#include "runtime/storage/whole_graph.h"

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

}  // namespace

Share::Share(const ShareSource& source, const HostArray<int32_t>& slotOfIndex, Stats& stats)
    : layout_(shareLayout(source, slotOfIndex)), stats_(stats) {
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
