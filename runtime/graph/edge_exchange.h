// Sends edges to the ranks that hold their sources' rows.
#pragma once

#include "runtime/comm/team.h"
#include "runtime/graph/builder.h"

namespace fal::rt {

/// As `groupBySource`, but of all ranks' edges and for this rank's points, which must have been dealt. The
/// edges of one source come in the order of the ranks that gave them.
Adjacency groupAtOwners(Team& team, int32_t points, size_t weightSize, size_t blocks,
                        const std::function<EdgeBlock(size_t)>& block);

}  // namespace fal::rt
