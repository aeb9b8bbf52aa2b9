// `--stats` as text.
#pragma once

#include <string>

#include "runtime/base/stats.h"
#include "runtime/comm/transport.h"

namespace fal::rt {

/// Makes one rank's figures those of the whole run, with its peak memory. A collective.
void addOtherRanks(Stats& stats, Transport& transport);

std::string statsJson(const Stats& stats);

}  // namespace fal::rt
