#include "runtime/change/gapped_lists.h"

#include <algorithm>
#include <numeric>

#include "runtime/base/error.h"
#include "runtime/base/parallel.h"
#include "runtime/graph/builder.h"
#include "runtime/graph/weights.h"
#include "runtime/program/host_prelude.h"

namespace fal::rt {
namespace {

constexpr size_t pointsPerTask = 1 << 12;
/// Room that even the smallest graph has.
constexpr int64_t leastSpare = 256;

/// A short list gets no gap, which would slow every traversal, since it is quick to move.
int64_t firstRoomFor(int64_t degree) { return degree + degree / 16; }
int64_t laterRoomFor(int64_t degree) { return degree + degree / 4 + 1; }

bool byEnds(const Arc& a, const Arc& b) { return std::pair(a.from, a.to) < std::pair(b.from, b.to); }

/// Visits the arcs of each point, which follow each other.
template <class Visitor>
void forEachRun(const std::vector<Arc>& arcs, Visitor visit) {
  for (const Arc *first = arcs.data(), *end = first + arcs.size(); first != end;) {
    const Arc* last = std::find_if(first, end, [&](const Arc& arc) { return arc.from != first->from; });
    visit(std::pair(first, last));
    first = last;
  }
}

/// Sorted lists whose weights are the places of their arcs in `arcs`.
Adjacency grouped(const std::vector<Arc>& arcs, int32_t points) {
  return sortedLists(points, sizeof(int64_t), arcs.size(), [&](size_t first, EdgeBlock& block) {
    for (size_t i = 0; i < block.sources.size(); ++i) {
      block.sources[i] = arcs[first + i].from;
      block.targets[i] = arcs[first + i].to;
      static_cast<size_t*>(block.weights.data())[i] = first + i;
    }
  });
}

}  // namespace

ListChanges ListChanges::reversed() const {
  ListChanges turned = *this;
  for (std::vector<Arc>* arcs : {&turned.added, &turned.removed})
    for (Arc& arc : *arcs) std::swap(arc.from, arc.to);
  return turned;
}

ListsView asView(const Adjacency& adjacency, int32_t points, const int64_t* edges) {
  return {points, 0, adjacency.offsets.data(), adjacency.ends.data(), adjacency.weights.data(), edges};
}

GappedLists::GappedLists(const ListsView& lists, size_t weightBytes, const ListChanges& changes,
                         const fal_edge_record* records)
    : points_(lists.points), weightBytes_(weightBytes), bounds_(2 * int64_t{points_}), ceilings_(points_) {
  const Adjacency added = grouped(changes.added, points_);
  const HostArray<int32_t> lost(points_);
  for (const Arc& arc : changes.removed) ++lost[arc.from];
  for (int32_t p = 0; p < points_; ++p) {
    const int64_t degree = lists.end(p) - lists.begin(p) - lost[p] + added.offsets[p + 1] - added.offsets[p];
    noteDegree(degree);
    arcs_ += degree;
    begin(p) = used_;
    end(p) = used_ + degree;
    ceilings_[p] = used_ += firstRoomFor(degree);
  }
  // Using this up pays for laying the lists out again.
  const int64_t capacity = used_ + (arcs_ + points_) / 8 + leastSpare;
  ends_ = HostArray<int32_t>(capacity);
  edges_ = HostArray<int64_t>(capacity);
  if (weightBytes > 0) weights_ = Memory(capacity * weightBytes);

  const auto* places = static_cast<const int64_t*>(added.weights.data());
  parallelRanges(points_, pointsPerTask, [&](size_t first, size_t last) {
    for (auto p = static_cast<int64_t>(first); p < static_cast<int64_t>(last); ++p) {
      int64_t to = begin(p);
      int64_t from = lists.begin(p);
      const auto keepUpTo = [&](int64_t stop) {
        for (int64_t run = from; run < stop; from = run) {
          if (lost[p] == 0) run = stop;
          while (run < stop && fal_is_living(records, lists.edges[run])) ++run;
          copy(to, lists, from, run - from);
          to += run - from;
          if (run < stop) ++run;
        }
      };
      for (int64_t i = added.offsets[p]; i < added.offsets[p + 1]; ++i) {
        keepUpTo(std::upper_bound(lists.ends + from, lists.ends + lists.end(p), added.ends[i]) - lists.ends);
        put(to++, changes.added[places[i]]);
      }
      keepUpTo(lists.end(p));
    }
  });
}

void GappedLists::noteDegree(int64_t degree) {
  if (degree > INT32_MAX)
    throw Error("a point cannot have more than " + std::to_string(INT32_MAX) + " edges");
  maxDegree_ = std::max(maxDegree_, static_cast<int32_t>(degree));
}

void GappedLists::copy(int64_t to, const ListsView& lists, int64_t from, int64_t count) const {
  std::memmove(&ends_[to], lists.ends + from, count * sizeof(int32_t));
  if (weightBytes_ > 0)
    std::memmove(WeightView(weights_, weightBytes_)[to],
                 static_cast<const char*>(lists.weights) + from * weightBytes_, count * weightBytes_);
  if (lists.edges != nullptr)
    std::memmove(&edges_[to], lists.edges + from, count * sizeof(int64_t));
  else
    std::iota(&edges_[to], &edges_[to + count], from);
}

void GappedLists::put(int64_t place, const Arc& arc) const {
  ends_[place] = arc.to;
  edges_[place] = arc.edge;
  WeightView(weights_, weightBytes_).set(place, &arc.weight);
}

void GappedLists::addPoint(ArrayWatcher& watcher) {
  // A new point's bounds are zero already.
  if (static_cast<size_t>(++points_) <= ceilings_.size()) return;
  watcher.willMove();
  ceilings_.grow(points_ + points_ / 8 + leastSpare);
  bounds_.grow(2 * ceilings_.size());
}

void GappedLists::apply(ListChanges& changes, const fal_edge_record* records, ArrayWatcher& watcher) {
  const bool few = static_cast<int64_t>(changes.size()) <= (arcs_ + points_) / 64 + 16;
  if (few) {
    std::stable_sort(changes.added.begin(), changes.added.end(), byEnds);
    std::sort(changes.removed.begin(), changes.removed.end(), byEnds);
  }
  const bool mostlyGaps = used_ > 2 * arcs_ + points_ + leastSpare;
  if (!few || mostlyGaps || !hasRoomFor(changes.added)) {
    watcher.willMove();
    *this = GappedLists(view(), weightBytes_, changes, records);
    return;
  }
  forEachRun(changes.removed, [&](Run arcs) { remove(arcs, records, watcher); });
  forEachRun(changes.added, [&](Run arcs) { insert(arcs, watcher); });
}

bool GappedLists::hasRoomFor(const std::vector<Arc>& added) const {
  int64_t needed = used_;
  forEachRun(added, [&](Run arcs) {
    const int32_t p = arcs.first->from;
    const int64_t wanted = end(p) + (arcs.second - arcs.first);
    if (wanted > ceilings_[p]) needed += laterRoomFor(wanted - begin(p));
  });
  return needed <= static_cast<int64_t>(ends_.size());
}

void GappedLists::remove(Run arcs, const fal_edge_record* records, ArrayWatcher& watcher) {
  const int32_t p = arcs.first->from;
  std::vector<int64_t> holes;
  int64_t place = begin(p);
  for (const Arc* arc = arcs.first; arc != arcs.second; ++arc) {
    place = std::lower_bound(&ends_[place], &ends_[end(p)], arc->to) - ends_.data();
    while (fal_is_living(records, edges_[place])) ++place;
    holes.push_back(place++);
  }
  const auto count = static_cast<int64_t>(holes.size());
  arcs_ -= count;
  // The shorter side closes the holes.
  if (holes.back() - begin(p) < end(p) - holes.front()) {
    for (int64_t i = count - 1; i >= 0; --i) {
      const int64_t from = i > 0 ? holes[i - 1] + 1 : begin(p);
      copy(from + count - i, view(), from, holes[i] - from);
    }
    begin(p) += count;
    report(p, begin(p), holes.back() + 1, watcher);
    return;
  }
  for (int64_t i = 0; i < count; ++i)
    copy(holes[i] - i, view(), holes[i] + 1, (i + 1 < count ? holes[i + 1] : end(p)) - holes[i] - 1);
  end(p) -= count;
  report(p, holes.front(), end(p), watcher);
}

void GappedLists::insert(Run arcs, ArrayWatcher& watcher) {
  const int32_t p = arcs.first->from;
  const int64_t count = arcs.second - arcs.first;
  const int64_t degree = end(p) - begin(p);
  noteDegree(degree + count);
  const bool moves = end(p) + count > ceilings_[p];
  if (moves) {
    copy(used_, view(), begin(p), degree);
    begin(p) = used_;
    end(p) = used_ + degree;
    ceilings_[p] = used_ += laterRoomFor(degree + count);
  }
  int64_t stop = end(p);
  for (int64_t i = count - 1; i >= 0; --i) {
    const int64_t place = std::upper_bound(&ends_[begin(p)], &ends_[stop], arcs.first[i].to) - ends_.data();
    copy(place + i + 1, view(), place, stop - place);
    put(place + i, arcs.first[i]);
    stop = place;
  }
  end(p) += count;
  arcs_ += count;
  report(p, moves ? begin(p) : stop, end(p), watcher);
}

void GappedLists::report(int32_t point, int64_t first, int64_t last, ArrayWatcher& watcher) const {
  watcher.wrote(bounds(), 2 * sizeof(int64_t) * point, 2 * sizeof(int64_t));
  for (const auto& [memory, bytes] :
       {std::pair(&ends(), sizeof(int32_t)), {&weights_, weightBytes_}, {&edges(), sizeof(int64_t)}})
    watcher.wrote(*memory, first * bytes, (last - first) * bytes);
}

Adjacency GappedLists::packed() const {
  Adjacency lists{HostArray<int64_t>(int64_t{points_} + 1), HostArray<int32_t>(arcs_), {}};
  if (weightBytes_ > 0) lists.weights = Memory(arcs_ * weightBytes_);
  for (int32_t p = 0; p < points_; ++p) lists.offsets[p + 1] = lists.offsets[p] + end(p) - begin(p);
  const WeightView weights(weights_, weightBytes_);
  parallelPoints(lists, [&](int32_t first, int32_t last) {
    for (int32_t p = first; p < last; ++p) {
      const int64_t to = lists.offsets[p];
      std::copy(&ends_[begin(p)], &ends_[end(p)], &lists.ends[to]);
      std::copy(weights[begin(p)], weights[end(p)], WeightView(lists.weights, weightBytes_)[to]);
    }
  });
  return lists;
}

HostArray<int64_t> GappedLists::packedEdges() const {
  HostArray<int64_t> edges(arcs_);
  int64_t* next = edges.data();
  for (int32_t p = 0; p < points_; ++p) next = std::copy(&edges_[begin(p)], &edges_[end(p)], next);
  return edges;
}

}  // namespace fal::rt
