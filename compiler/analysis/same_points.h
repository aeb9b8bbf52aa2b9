// Which graphs surely have the same points, as a subgraph and its original do.
#pragma once

#include <map>

#include "compiler/ir/module.h"

namespace fal::ir {

class SamePoints {
 public:
  explicit SamePoints(const Module& module);

  bool operator()(const Var* a, const Var* b) const { return originOf(a) == originOf(b); }

 private:
  void scan(const Block& block, bool callsMayChange);
  const Var* originOf(const Var* graph) const;

  /// The graph that each was made from, if neither gains or loses a point while the copy lives.
  std::map<const Var*, const Var*> origins_;
};

}  // namespace fal::ir
