#include "runtime/partition/distribution.h"

namespace fal::rt {

Distribution::Distribution(const Deal& deal, const SpreadGraph& graph, fal_shape whole, const Owners& owners,
                           bool mirrorsAll, bool shuffled, Stats& stats)
    : deal_(deal) {
  const Destinations partitions = {deal.rankOf, [&](int32_t point) { return owners.of(point); }};
  RoutedRows out = routeRows(graph, partitions);
  const bool directed = whole.undirected == 0;
  RoutedRows in = directed ? routeEdges(graph, partitions) : RoutedRows{};
  const HostArray<int32_t> slotOfIndex(whole.points);
  for (int local = 0; local < deal.localCount(); ++local) {
    const Rows ownRows = std::move(out.rows[local]);
    const ShareSource source = {whole,
                                *graph.header,
                                owners,
                                deal.first + local,
                                deal.count(),
                                ownRows,
                                directed ? &in.rows[local] : nullptr,
                                mirrorsAll,
                                shuffled};
    views_.emplace_back(*deal.devices[local], shares_.emplace_back(source, slotOfIndex, stats), stats);
  }
}

Distribution::Distribution(const Deal& deal, fal_shape whole, const Owners& ranges) : deal_(deal) {
  for (int local = 0; local < deal.localCount(); ++local)
    replicas_.push_back(replicaLayout(whole, ranges, deal.first + local));
}

std::vector<RowBlock> Distribution::rows() const {
  std::vector<RowBlock> blocks;
  for (const Share& share : shares_) blocks.push_back(share.rows());
  return blocks;
}

}  // namespace fal::rt
