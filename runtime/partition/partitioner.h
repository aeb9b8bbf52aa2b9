// Chooses between ranges, METIS and a file.
#pragma once

#include <string>
#include <vector>

#include "runtime/partition/owners.h"

namespace fal::rt {

/// As `--partition` says: `auto`, `metis`, `range` or a file. `chosen` gets `metis`, `range` or `file`. A
/// collective.
Owners chooseOwners(const SpreadGraph& graph, const std::vector<double>& shares, const std::string& method,
                    std::string& chosen);

}  // namespace fal::rt
