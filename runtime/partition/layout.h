// Where a partition keeps each of its points, and which it has in common with the others.
#pragma once

#include <vector>

#include "runtime/kernels/layout.h"
#include "runtime/partition/owners.h"

namespace fal::rt {

/// The points that two partitions have in common, in an order that both know: that of their indices.
struct Link {
  int partition = 0;
  /// The run of slots that mirror the other's points.
  int32_t firstMirror = 0;
  int32_t mirrors = 0;
  /// The own points that the other mirrors: these slots, or without them the whole boundary.
  int32_t shared = 0;
  std::vector<int32_t> sharedSlots;

  const int32_t* places() const { return sharedSlots.empty() ? nullptr : sharedSlots.data(); }
};

/// Slots hold the interior, then the boundary, which others mirror, then the mirrors of each partition in
/// turn. So all that an exchange touches lies together.
struct Layout {
  fal_shape shape{};
  int32_t firstBoundary = 0;
  std::vector<Link> links;
  /// Empty if slots are indices.
  HostArray<int32_t> indexOfSlot;

  int32_t ownEnd() const { return shape.first + shape.owned; }
  int32_t boundary() const { return ownEnd() - firstBoundary; }
  /// The first slot that an exchange can change.
  int32_t firstExchanged() const { return indexOfSlot.data() != nullptr ? firstBoundary : 0; }
  int32_t indexOf(int32_t slot) const { return indexOfSlot.data() != nullptr ? indexOfSlot[slot] : slot; }
};

/// The layout of a partition that holds the whole graph, and owns a run of it.
Layout replicaLayout(fal_shape whole, const Owners& ranges, int partition);

/// What a partition's share of a graph is made from.
struct ShareSource {
  fal_shape whole;
  const Topology& header;
  const Owners& owners;
  int partition;
  int partitions;
  /// The own points' rows and, of a directed graph, the parts of all rows that lead to them.
  const Rows& out;
  const Rows* in;
  bool mirrorsAll;
  bool shuffled;
};

/// The layout of a share. It leaves each point's slot in `slotOfIndex`. The links have yet to learn what they
/// share.
Layout shareLayout(const ShareSource& source, const HostArray<int32_t>& slotOfIndex);

}  // namespace fal::rt
