#include "runtime/graph/slab.h"

namespace fal::rt {

Slab readSlab(const std::string& path, const ReadOptions& options, Transport& transport) {
  Slab slab;
  Topology& rows = slab.rows;
  const bool reads = transport.rank() == 0;
  if (reads)
    rows = readGraph(path, options);
  else
    rows.out = {HostArray<int64_t>(1), HostArray<int32_t>(0), Memory(0)};
  rows.points = transport.shared(rows.points);
  rows.leftPoints = transport.shared(rows.leftPoints);
  rows.undirected = transport.shared(rows.undirected);
  rows.simple = transport.shared(rows.simple);
  rows.weightType = transport.shared(rows.weightType);
  slab.edges = transport.shared(rows.edges());
  slab.firstPoints.assign(transport.size() + 1, rows.points);
  slab.firstPoints.front() = 0;
  if (transport.size() == 1) return slab;

  std::string ids;
  if (reads) rows.ids->save(ids);
  transport.broadcast(ids);
  if (!reads) rows.ids = loadIds(ids, rows.points);
  return slab;
}

}  // namespace fal::rt
