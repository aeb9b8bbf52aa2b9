// Joins a table in a file to a graph's points.
#pragma once

#include "runtime/graph/topology.h"
#include "runtime/io/table.h"

namespace fal::rt {

/// Fills `columns`, which are writable and have a row for each point, from the file's columns of the same
/// names. Its ids are in the column `id`, or else the first. An empty cell changes nothing, and a row whose
/// id is not in the graph is passed over, unless all are. Throws Error, with the line where there is one.
void readProperties(const std::string& path, const Topology& graph, const std::vector<Column>& columns);

}  // namespace fal::rt
