#include "runtime/io/read/slab.h"

#include <sys/stat.h>

#include <algorithm>

#include "runtime/comm/team.h"
#include "runtime/io/streams/byte_source.h"

namespace fal::rt {
namespace {

/// Equal on ranks that see the same regular file, and empty for anything else, which must not even be opened:
/// a pipe gives its bytes to one reader.
std::string fingerprintOf(const std::string& path) {
  struct stat status {};
  if (path == "-" || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  std::string start(4096, '\0');
  try {
    start.resize(openFile(path, path)->readAt(0, start.data(), start.size()));
  } catch (const Error&) {
    return "";
  }
  if (isPackage(start)) return "";
  return std::to_string(status.st_size) + " " + std::to_string(status.st_mtim.tv_sec) + "." +
         std::to_string(status.st_mtim.tv_nsec) + " " + start;
}

bool allSeeOneFile(const std::string& path, Transport& transport) {
  const std::string own = fingerprintOf(path);
  std::string first = own;
  transport.broadcast(first);
  return !Team(transport).any(own.empty() || own != first);
}

Slab readTogether(const std::string& path, const ReadOptions& options, Transport& transport) {
  Slab slab;
  Team team(transport);
  team.run([&] {
    slab.rows = readGraph(path, options, team);
    slab.firstPoints = team.firstPoints();
    const int32_t first = slab.firstPoints[team.rank()];
    const size_t count = static_cast<size_t>(slab.firstPoints[team.rank() + 1] - first) + 1;
    HostArray<int64_t>& offsets = slab.rows.out.offsets;
    if (first > 0) std::copy_n(offsets.begin() + first, count, offsets.begin());
    offsets.shrink(count);
    slab.edges = team.sum(slab.rows.edges());
  });
  return slab;
}

Slab readOnFirstRank(const std::string& path, const ReadOptions& options, Transport& transport) {
  Slab slab;
  Topology& rows = slab.rows;
  const bool reads = transport.rank() == 0;
  rows.out = {HostArray<int64_t>(1), HostArray<int32_t>(0), Memory(0)};
  Team(transport).run([&] {
    if (reads) rows = readGraph(path, options);
  });
  rows.points = transport.shared(rows.points);
  rows.leftPoints = transport.shared(rows.leftPoints);
  rows.undirected = transport.shared(rows.undirected);
  rows.simple = transport.shared(rows.simple);
  rows.weightType = options.weightType;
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

}  // namespace

Slab readSlab(const std::string& path, const ReadOptions& options, Transport& transport) {
  try {
    if (transport.size() > 1 && allSeeOneFile(path, transport)) return readTogether(path, options, transport);
  } catch (const CannotShare&) {
    // The format has no byte ranges that stand alone.
  }
  return readOnFirstRank(path, options, transport);
}

}  // namespace fal::rt
