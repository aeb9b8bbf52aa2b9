// `--stats` as text.
#pragma once

#include <string>

#include "runtime/base/stats.h"

namespace fal::rt {

/// The figures as a JSON object, with the peak memory of this process.
std::string statsJson(const Stats& stats);

}  // namespace fal::rt
