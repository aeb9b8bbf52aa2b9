// Writes a graph so that it can be read again.
#pragma once

#include <string>

#include "runtime/graph/topology.h"

namespace fal::rt {

/// The extension chooses the format, and any that names none gives an edge list. Throws Error for what the
/// format cannot hold.
void writeGraph(const std::string& path, const Topology& graph);

}  // namespace fal::rt
