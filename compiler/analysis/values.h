// What can be told about an expression from its form.
#pragma once

#include <optional>

#include "compiler/ir/walk.h"

namespace fal::ir {

/// The locals of a block that keep their first value, so that matching can see through them.
class Definitions {
 public:
  explicit Definitions(const Block& block);
  /// `expr` with those locals replaced by their values. Fields in it are read later than the program did, so
  /// a local stays where the block itself may have changed them since.
  Expr resolve(const Expr& expr) const;

 private:
  void scan(const Block& block, const VarSet& unsteady, VarSet& outdated);
  void outdate(const Stmt& write, VarSet& outdated) const;

  std::map<const Var*, Expr> values_;
  std::set<Expr> outdatedUses_;
};

/// The terms of a chain of `&&`.
std::vector<Expr> conjunctsOf(const Expr& condition);
Expr allOf(const std::vector<Expr>& conditions);

/// A comparison with `side` on its left, however the program turned or negated it.
struct Comparison {
  Op op;
  Expr other;
};
std::optional<Comparison> comparisonWith(const Expr& condition, const Expr& side);

/// Whether any check in it can stop the program. Elements at `safePoints` are known to exist.
bool mayFail(const Expr& expr, const VarSet& safePoints = {});
/// The same value in a form that cannot fail: `int` arithmetic is done in `long`. Null if there is none.
Expr withoutChecks(const Expr& expr, const VarSet& safePoints = {});

/// Whether every variable and object in it passes the test.
bool usesOnly(const Expr& expr, const std::function<bool(const Var*)>& allowed);
bool usesAny(const Expr& expr, const VarSet& vars);
bool readsElements(const Expr& expr);
bool isUseOf(const Expr& expr, const Var* var);
/// Whether a conversion never turns the order of two values round.
bool keepsOrder(const Type& from, const Type& to);

/// What an update leaves in a place that held `old`. Not for claims.
Expr combined(UpdateOp op, const Expr& old, const Expr& value, SourceRange range = {});
/// The update that the expression's operator would be.
std::optional<UpdateOp> updateOpOf(const Expr& expr);
/// Of an `int` or a `long`.
inline Type unsignedOf(const Type& type) {
  return type.kind == TypeKind::Int ? TypeKind::UInt : TypeKind::ULong;
}
/// A signed sum that is taken in the unsigned type, and so has no check.
Expr wrappingSum(const Expr& a, const Expr& b);
/// The value that changes nothing under an update.
Expr identityOf(UpdateOp op, const Type& type);
bool isIdempotent(UpdateOp op);
/// Whether `a` beats `b` under Min or Max.
Expr beats(UpdateOp op, const Expr& a, const Expr& b);

Direction reversed(Direction direction);
/// The degree on the Out or the In side.
Expr degreeOf(Var* graph, Direction direction, const Expr& point);
/// A serial loop over the neighbours of `point`, with fresh variables for edge and weight.
Stmt neighbourLoop(Module& module, Var* graph, Direction direction, Expr point, Var* neighbour,
                   SourceRange range);

}  // namespace fal::ir
