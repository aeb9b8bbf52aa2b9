// A graph dealt out to partitions: this rank's layouts, and its devices' views.
#pragma once

#include <deque>

#include "runtime/partition/partitions.h"
#include "runtime/partition/share.h"

namespace fal::rt {

class Distribution {
 public:
  /// Gives each partition its own points' edges. A collective.
  Distribution(const Deal& deal, const SpreadGraph& graph, fal_shape whole, const Owners& owners,
               bool mirrorsAll, bool shuffled, Stats& stats);
  /// For partitions that each hold the whole graph.
  Distribution(const Deal& deal, fal_shape whole, const Owners& ranges);

  const Deal& deal() const { return deal_; }
  /// By the partition's number on this rank.
  const Layout& layout(int local) const {
    return shares_.empty() ? replicas_[local] : shares_[local].layout();
  }
  /// Null if the partition holds the whole graph.
  GraphView* view(int local) { return views_.empty() ? nullptr : &views_[local]; }
  std::vector<RowBlock> rows() const;

 private:
  const Deal& deal_;
  std::vector<Layout> replicas_;
  std::deque<Share> shares_;
  std::deque<GraphView> views_;
};

}  // namespace fal::rt
