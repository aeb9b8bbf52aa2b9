// The entries that one statement of a parallel loop adds to a log, and the way back from an entry to what it
// recorded.
#pragma once

#include "compiler/passes/build.h"

namespace fal::ir {

class Log {
 public:
  Log(Module& module, const std::string& name);

  /// Records a value, and gives it as the loop over the log sees it.
  Expr record(const Expr& value);
  Expr recordPlace(const Expr& place);
  /// Gives the statements that add an entry. `commit` runs for each entry after the loop.
  Block close(Block commit, SourceRange range, Block& before, Block& after, bool parallel = true);

 private:
  Module& module_;
  StructType& record_;
  std::string name_;
  Var* written_;
  Var* read_;
  Block recording_;
  std::vector<std::pair<Expr, Expr>> values_;
};

}  // namespace fal::ir
