// `--stats` as text.
#pragma once

#include <string>

#include "runtime/base/stats.h"
#include "runtime/comm/transport.h"

namespace fal::rt {

/// Makes one rank's figures those of the whole run. A collective.
void addOtherRanks(Stats& stats, Transport& transport);

/// The figures as a JSON object, with the peak memory of this process.
std::string statsJson(const Stats& stats);

}  // namespace fal::rt
