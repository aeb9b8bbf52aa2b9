// `falc graph info`.
#pragma once

#include <string>

#include "tools/graph/source.h"

namespace fal {

/// Lines of `key: value` about the graph.
std::string describeGraph(const GraphSource& source);

}  // namespace fal
