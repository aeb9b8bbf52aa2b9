#include "runtime/graph/slab.h"

#include <algorithm>

namespace fal::rt {
namespace {

/// Ids as rank 0 spelt them.
class SpeltIds final : public Ids {
 public:
  explicit SpeltIds(std::vector<std::string> ids) : ids_(std::move(ids)) {}
  void append(int32_t index, std::string& text) const override { text += ids_[index]; }
  int32_t find(std::string_view id) const override {
    const auto found = std::find(ids_.begin(), ids_.end(), id);
    return found == ids_.end() ? -1 : static_cast<int32_t>(found - ids_.begin());
  }

 private:
  std::vector<std::string> ids_;
};

}  // namespace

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

  std::string text;
  for (int32_t p = 0; reads && p < rows.points; ++p) text += idOf(rows.ids.get(), p) + '\0';
  transport.broadcast(text);
  std::vector<std::string> ids;
  for (size_t at = 0; !reads && at < text.size(); at += ids.back().size() + 1) ids.emplace_back(&text[at]);
  if (!reads) rows.ids = std::make_shared<SpeltIds>(std::move(ids));
  return slab;
}

}  // namespace fal::rt
