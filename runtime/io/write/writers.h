// The writers behind Output and writeGraph.
#pragma once

#include "runtime/graph/topology.h"
#include "runtime/io/streams/destination.h"
#include "runtime/io/table.h"

namespace fal::rt {

void writeMatrixMarketArray(Destination& to, const Table& table);
void writeNumpyArray(Destination& to, const Table& table);

void writeFalg(Destination& to, const Topology& graph);

/// Whether an extension names a format that holds one graph and nothing else.
bool isGraphFormat(const std::string& extension);
void writeGraph(Destination& to, const Topology& graph);
/// Writes `src dst weight` for each edge, an undirected one once, under a header in CSV and TSV.
void writeEdgeTable(Destination& to, const Topology& graph);

}  // namespace fal::rt
