#include "runtime/partition/rows.h"

#include <algorithm>
#include <utility>

namespace fal::rt {
namespace {

/// The rows that one destination gets from this rank. They are counted first, and then filled in.
struct Parcel {
  int64_t rows = 0;
  int64_t arcs = 0;
  int32_t lastPoint = -1;
  int32_t* points = nullptr;
  int32_t* degrees = nullptr;
  int32_t* ends = nullptr;
  char* weights = nullptr;

  /// Gives whether the row is new.
  bool open(int32_t point) { return std::exchange(lastPoint, point) != point; }

  void place(Message& message, size_t weightBytes) {
    message.put(rows);
    message.put(arcs);
    points = message.extend<int32_t>(rows);
    degrees = message.extend<int32_t>(rows);
    ends = message.extend<int32_t>(arcs);
    weights = message.extend<char>(arcs * weightBytes);
    rows = arcs = 0;
    lastPoint = -1;
  }
  size_t bytes(size_t weightBytes) const { return 48 + 8 * rows + arcs * (4 + weightBytes); }
};

void unpack(Message& message, size_t weightBytes, Rows& rows) {
  const auto count = message.take<int64_t>();
  const auto arcs = message.take<int64_t>();
  const auto* points = message.take<int32_t>(count);
  const auto* degrees = message.take<int32_t>(count);
  const auto* ends = message.take<int32_t>(arcs);
  const char* weights = message.take<char>(arcs * weightBytes);
  for (int64_t i = 0, arc = 0; i < count; arc += degrees[i++])
    rows.add({points[i], degrees[i], ends + arc, weights + arc * weightBytes});
}

/// `deal(send)` calls `send(destination, block, row, firstArc, lastArc)` for each run of arcs, the same way
/// both times that it is called. Gives a message for each rank.
template <class Dealer>
std::vector<Message> pack(const std::vector<int>& rankOf, int ranks, size_t weightBytes, Dealer deal) {
  std::vector<Parcel> parcels(rankOf.size());
  deal([&](int to, const RowBlock&, const Row& row, int32_t first, int32_t last) {
    parcels[to].rows += parcels[to].open(row.point) ? 1 : 0;
    parcels[to].arcs += last - first;
  });
  std::vector<size_t> sizes(ranks);
  for (size_t to = 0; to < parcels.size(); ++to) sizes[rankOf[to]] += parcels[to].bytes(weightBytes);
  std::vector<Message> messages;
  // With all the room there from the start, the parcels' pointers stay good.
  for (const size_t size : sizes) messages.emplace_back(size).truncate(0);
  for (size_t to = 0; to < parcels.size(); ++to) parcels[to].place(messages[rankOf[to]], weightBytes);
  deal([&](int to, const RowBlock& block, const Row& row, int32_t first, int32_t last) {
    Parcel& parcel = parcels[to];
    if (parcel.open(row.point)) {
      parcel.points[parcel.rows] = row.point;
      parcel.degrees[parcel.rows++] = 0;
    }
    parcel.degrees[parcel.rows - 1] += last - first;
    std::copy(row.weights + first * weightBytes, row.weights + last * weightBytes,
              parcel.weights + parcel.arcs * weightBytes);
    for (int32_t arc = first; arc < last; ++arc) parcel.ends[parcel.arcs++] = block.indexOf(row.ends[arc]);
  });
  return messages;
}

void receive(std::vector<Message> messages, size_t weightBytes, RoutedRows& routed) {
  routed.storage = std::move(messages);
  for (Message& message : routed.storage)
    for (Rows& rows : routed.rows)
      if (!message.atEnd()) unpack(message, weightBytes, rows);
  for (Rows& rows : routed.rows) rows.sort();
}

RoutedRows forThisRank(const std::vector<int>& rankOf, int rank) {
  return {std::vector<Rows>(std::count(rankOf.begin(), rankOf.end(), rank)), {}};
}

}  // namespace

void Rows::add(const RowBlock& block, const Row& row, size_t weightBytes) {
  if (run_.count == 0) {
    run_ = {block.lists, 0, nullptr, row.point, block.skipped + row.point - block.first, block.disposable};
    weightBytes_ = weightBytes;
  }
  if (block.lists == run_.lists && row.point == run_.first + run_.count)
    run_.count += 1;
  else
    add(row);
}

void Rows::sort() {
  const auto byPoint = [](const Row& a, const Row& b) { return a.point < b.point; };
  if (!std::is_sorted(listed_.begin(), listed_.end(), byPoint))
    std::stable_sort(listed_.begin(), listed_.end(), byPoint);
  beforeRun_ = std::partition_point(listed_.begin(), listed_.end(),
                                    [&](const Row& row) { return row.point < run_.first; }) -
               listed_.begin();
}

void Rows::discard(size_t first, size_t last) const {
  first = std::max(first, beforeRun_);
  last = std::min(last, beforeRun_ + run_.count);
  if (!run_.disposable || first >= last) return;
  const Row from = (*this)[first];
  const Row to = (*this)[last - 1];
  discardPages(from.ends, to.ends + to.degree);
  discardPages(from.weights, to.weights + to.degree * weightBytes_);
}

RoutedRows routeRows(const SpreadGraph& graph, const Destinations& destinations) {
  Transport& transport = *graph.transport;
  const std::vector<int>& rankOf = destinations.rankOf;
  const auto firstLocal = std::lower_bound(rankOf.begin(), rankOf.end(), transport.rank()) - rankOf.begin();
  const auto stays = [&, rank = transport.rank()](const RowBlock& block, int to) {
    return rankOf[to] == rank && block.indexOfSlot == nullptr;
  };
  RoutedRows routed = forThisRank(rankOf, transport.rank());
  graph.forEachRow([&](const RowBlock& block, const Row& row) {
    if (const int to = destinations.of(row.point); stays(block, to))
      routed.rows[to - firstLocal].add(block, row, graph.weightBytes());
  });
  std::vector<Message> messages = pack(rankOf, transport.size(), graph.weightBytes(), [&](const auto& send) {
    graph.forEachRow([&](const RowBlock& block, const Row& row) {
      if (const int to = destinations.of(row.point); !stays(block, to)) send(to, block, row, 0, row.degree);
    });
  });
  receive(transport.allToAll(std::move(messages)), graph.weightBytes(), routed);
  return routed;
}

RoutedRows routeEdges(const SpreadGraph& graph, const Destinations& destinations) {
  Transport& transport = *graph.transport;
  std::vector<Message> messages =
      pack(destinations.rankOf, transport.size(), graph.weightBytes(), [&](const auto& send) {
        graph.forEachRow([&](const RowBlock& block, const Row& row) {
          for (int32_t arc = 0; arc < row.degree; ++arc)
            send(destinations.of(block.indexOf(row.ends[arc])), block, row, arc, arc + 1);
        });
      });
  RoutedRows routed = forThisRank(destinations.rankOf, transport.rank());
  receive(transport.allToAll(std::move(messages)), graph.weightBytes(), routed);
  return routed;
}

Adjacency gatherLists(const SpreadGraph& graph, bool everywhere) {
  Transport& transport = *graph.transport;
  const size_t weightBytes = graph.weightBytes();
  const bool wanted = everywhere || transport.rank() == 0;
  const int32_t points = wanted ? graph.header->points : 0;
  const int64_t edges = wanted ? graph.edges : 0;
  Adjacency lists{HostArray<int64_t>(size_t{1} + points), HostArray<int32_t>(edges),
                  Memory(edges * weightBytes)};
  {
    const std::vector<int> rankOf = {0};
    const RoutedRows routed = routeRows(graph, {rankOf, [](int32_t) { return 0; }});
    for (const Rows& rows : routed.rows)
      rows.forEach([&](const Row& row) {
        const int64_t begin = lists.offsets[row.point];
        lists.offsets[row.point + 1] = begin + row.degree;
        std::copy_n(row.ends, row.degree, lists.ends.data() + begin);
        std::copy_n(row.weights, row.degree * weightBytes,
                    static_cast<char*>(lists.weights.data()) + begin * weightBytes);
      });
  }
  if (everywhere)
    for (const Memory* array : {&lists.offsets.memory(), &lists.ends.memory(), &std::as_const(lists.weights)})
      transport.broadcast(array->data(), array->size());
  return lists;
}

}  // namespace fal::rt
