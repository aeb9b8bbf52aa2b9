// How each array of a graph is named on the two sides of a kernel's arguments.
#pragma once

#include "compiler/ir/region.h"

namespace fal::codegen {

struct PartSpelling {
  /// In the runtime's GraphPart.
  const char* constant;
  /// In fal_graph.
  const char* field;
  const char* itemType;
};

inline const PartSpelling& spellingOf(ir::GraphPart part) {
  static constexpr PartSpelling spellings[] = {
      {"OutBounds", "out_bounds", "long"},   {"OutEnds", "out_ends", "int"},
      {"OutWeights", "out_weights", "void"}, {"InBounds", "in_bounds", "long"},
      {"InEnds", "in_ends", "int"},          {"InWeights", "in_weights", "void"},
      {"InEdges", "in_edges", "long"},       {"Sources", "sources", "int"},
      {"Indices", "indices", "int"},         {"SlotsOfIndices", "slots", "int"},
      {"OutEdges", "out_edges", "long"},     {"EdgeRecords", "edge_records", "fal_edge_record"},
      {"EdgeList", "edge_list", "long"},     {"Deleted", "deleted", "fal_bool"}};
  return spellings[static_cast<int>(part)];
}

}  // namespace fal::codegen
