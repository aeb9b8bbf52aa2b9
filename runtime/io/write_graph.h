// Writes a graph so that it can be read again.
#pragma once

#include <string>

#include "runtime/graph/topology.h"

namespace fal::rt {

/// The extension chooses the format: `.mtx`, `.gr` (DIMACS), `.sg`, `.wsg`, `.el`, `.wel`, `.csv`, `.tsv`,
/// and for any other an edge list. The first four number the points in the order of their ids. Throws Error
/// for what the format cannot hold.
void writeGraph(const std::string& path, const Topology& graph);

}  // namespace fal::rt
