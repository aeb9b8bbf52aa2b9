// The table of effects: for each thing outside a parallel loop that it touches, where and how. Race errors,
// atomics, fusion, frontiers and pulling all follow from it.
#pragma once

#include "compiler/analysis/values.h"

namespace fal::ir {

/// A variable or an object, and the struct fields below it. All of an array's items count as one field.
struct Field {
  Var* var = nullptr;
  std::vector<int64_t> path;

  bool overlaps(const Field& other) const;
};

Field fieldOf(const Expr& place);

enum class Where {
  Whole,      ///< a scalar, or a collection or set as such
  Own,        ///< at the loop's variable
  OutEdge,    ///< at the current edge out of the loop's point
  InEdge,     ///< at the current edge into it
  Neighbour,  ///< at its current neighbour
  Anywhere,
};

enum class How { Read, Store, Update, Append, Union, Rearrange };

struct Enclosure {
  const Stmt* stmt;
  /// Or else in its `other`.
  bool inBody;

  bool operator==(const Enclosure& that) const { return stmt == that.stmt && inBody == that.inBody; }
};

struct Access {
  Field field;
  Where where = Where::Whole;
  How how = How::Read;
  /// Null for an Action and for reads of an object as a whole.
  Expr place;
  const Stmt* stmt = nullptr;
  /// The statements around it, from the outside in. An update whose result one of them tests counts among
  /// them.
  std::vector<Enclosure> context;

  bool writes() const { return how != How::Read; }
  /// Whether it is at an element that belongs to the iteration.
  bool atOwn() const { return where == Where::Own || where == Where::OutEdge; }
  SourceRange range() const { return place && how == How::Read ? place->range : stmt->range; }
  /// Whether it stands in the loop that declares `var`.
  bool isInLoopOf(const Var* var) const;
  /// The innermost update that must succeed for this to happen, among those that pass the test.
  const Stmt* underUpdate(const std::function<bool(const Stmt&)>& test) const;
};

/// Points into the loop, which must not change while this is in use.
class Effects {
 public:
  explicit Effects(const Stmt& loop);

  const std::vector<Access>& all() const { return accesses_; }
  std::vector<Access> of(const Field& field) const;
  bool any(const std::function<bool(const Access&)>& test) const;
  bool reads(const Field& field) const;
  bool writes(const Field& field) const;
  /// Whether no two iterations can write one element of the field.
  bool isOwn(const Field& field) const;
  bool isLocal(const Var* var) const { return locals_.count(var) != 0; }
  /// Whether it has one value in all iterations.
  bool isUniform(const Expr& expr) const;
  const Definitions& definitions() const { return definitions_; }
  /// A line for each field, as `falc explain` shows it.
  std::vector<std::string> describe() const;

 private:
  void collect(const Block& block);
  void read(const Expr& expr, const Stmt& stmt);
  void touch(const Expr& place, How how, const Stmt& stmt);
  Where whereIs(const Expr& place) const;
  /// Lets this index decide where a dense object is touched, if every write has the loop's variable there.
  void tryAxis(const Var* dense, size_t axis);
  /// Seen through locals, and through conversions that keep its value.
  Expr bareIndex(const Expr& index) const;

  const Stmt& loop_;
  VarSet locals_;
  VarSet written_;
  Definitions definitions_;
  std::vector<Enclosure> context_;
  /// The updates so far, by the locals that say whether they succeeded.
  std::map<const Var*, const Stmt*> results_;
  std::vector<Access> accesses_;
};

/// Whether two places lie in the same element, of one property or of two.
bool sameElement(const Expr& a, const Expr& b);
/// Whether it is a loop over the neighbours of the parallel loop's point.
bool isNeighbourLoopOf(const Stmt& stmt, const Stmt& loop);
/// Whether the statement does more than work on the loop's locals.
bool hasEffect(const Stmt& stmt, const Effects& effects);
/// Whether the block writes a local of the iteration that outlives it.
bool writesOuterLocal(const Block& block, const Effects& effects);
/// Conditions that hold, at the start of an iteration, whenever the block has an effect.
std::vector<Expr> guardsOf(const Block& block, const Effects& effects);

}  // namespace fal::ir
