// The writers behind Output and writeGraph.
#pragma once

#include "runtime/io/streams/destination.h"
#include "runtime/io/write/output.h"

namespace fal::rt {

/// The address of a table's value.
inline const void* cellAt(const Table& table, const Column& column, int64_t row) {
  return static_cast<const char*>(column.data) + table.indexOf(row) * column.stride;
}

void writeMatrixMarketArray(Destination& to, const Table& table);
void writeNumpyArray(Destination& to, const Table& table);

void writeFalg(Destination& to, const Topology& graph);

/// Whether an extension names a format that holds one graph and nothing else.
bool isGraphFormat(const std::string& extension);
void writeGraph(Destination& to, const Topology& graph);
/// Writes `src dst weight` for each edge, an undirected one once, under a header in CSV and TSV.
void writeEdgeTable(Destination& to, const Topology& graph);

}  // namespace fal::rt
