// Whether the lanes of a GPU may share a loop over neighbours, so that nobody could tell.
#pragma once

#include <optional>
#include <string>

#include "compiler/analysis/effects.h"

namespace fal::ir {

/// A place that a loop only combines values into.
struct Reduction {
  Expr place;
  UpdateOp op = UpdateOp::Add;
  /// A signed sum that is taken in the unsigned type, and so has no check.
  bool wraps = false;
  /// If the loop instead only stores this constant there. The partial result then says whether it did.
  Expr flag = nullptr;

  Type partialType() const { return flag ? TypeKind::Bool : place->type; }
  Expr identity() const { return flag ? boolean(false) : identityOf(op, place->type); }
  /// Two partial results as one.
  Expr merged(const Expr& a, const Expr& b, SourceRange range) const;
};

struct SharedList {
  /// The iteration's own places, of which each lane needs a partial result.
  std::vector<Reduction> reductions;
  /// Whether an edge must see what the parallel edges before it wrote.
  bool keepsRuns = false;
};

/// `list` is a neighbour loop in the parallel `loop`, after privatise.
std::optional<SharedList> sharedList(const Stmt& list, const Stmt& loop, std::string& whyNot);

}  // namespace fal::ir
