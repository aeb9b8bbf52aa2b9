// Statements of the IR.
#pragma once

#include <string>
#include <vector>

#include "compiler/ir/expr.h"

namespace fal::ir {

struct Function;
struct Region;
struct Stmt;
using Block = std::vector<Stmt>;

/// A *place* is a Variable, an Element or an Item, under any Fields and Indexes.
enum class StmtKind {
  /// Brings `var` to life until its block ends. `value` is its first value, or that of every element of a
  /// property; without one it starts at zero. Graphs and collections start empty, sets as singletons.
  Declare,
  Assign,  ///< `place` = `value`, of one type
  /// `place` op= `value`, of one type, never lost. Add declares `var`, if there is one, as the old value; the
  /// others as a Bool that says whether the place changed. Passes fill `body`, which runs if it did,
  /// and `other`, which runs if not.
  Update,
  If,    ///< if `value`, `body`, else `other`
  Loop,  ///< while `value` { `body`; `other` }: Continue goes on at `other`
  /// Declares `var` as each thing of `domain` in turn. A filter is an If in `body`.
  ForEach,
  Break,     ///< leaves the nearest Loop or ForEach; in a Loop's `other`, that Loop
  Continue,  ///< of the nearest Loop or ForEach
  Scope,     ///< runs `body`: an inlined call of the function `text`, or a switch. `var` labels it.
  Exit,      ///< leaves the enclosing Scope that `var` labels
  Call,      ///< calls the recursive `callee` with `arguments`; declares `var`, if any, as the result
  Return,    ///< leaves the Function, with `value` if it has a result
  Action,    ///< does `action`; declares `var`, if any, as the result
  Launch,    ///< runs `region` on the devices; made by outline-regions
};

enum class UpdateOp {
  Min,
  Max,
  Add,
  Multiply,
  Or,
  And,
  Xor,
  Claim,  ///< stores `value` if the place equals `arguments[0]`
};

enum class Domain {
  Points,      ///< of the graph `object`
  Edges,       ///< of the graph `object`
  Neighbours,  ///< of the point `value` in `object`: `var` is the neighbour and `edge` the edge to it
  Range,       ///< from `arguments[0]` up to `arguments[1]`, both of `var`'s type, evaluated once
  Items,       ///< of the collection `object`
};

enum class Direction { Out, In, Both };

/// `o` is the statement's `object`. Objects among the `arguments` are Variables.
enum class Action {
  /// Stops the program with the printf format `text` and its `arguments`.
  Fail,
  // Of the collection o.
  Append,  ///< (item)
  Resize,  ///< (Long): `clear()` is 0
  Sort,
  OrderBy,  ///< (Int field number, or -1 for the item itself; Int shift)
  /// (Point, Point) in the set o: Bool
  Union,
  /// (source): o becomes a copy of a graph's topology, a collection, a set or a dense object
  Copy,
  /// (other): two collections, or two dense objects, change places
  Swap,
  // Of the graph o; host only.
  Read,   ///< (String)
  Write,  ///< (String)
  MakeUndirected,
  MakeSimple,
  MergeEdges,
  Subgraph,  ///< (graph, Bool edge property of it): o gets the edges that are marked
  // These four may stand in a parallel loop until log-changes.
  AddEdge,   ///< (Point, Point, weight): Edge
  DelEdge,   ///< (Edge)
  AddPoint,  ///< Point
  DelPoint,  ///< (Point)
  /// (String): fills the point property o from a table; host only. Those that share one reading of the file
  /// follow each other, and `integer` counts the ones still to come.
  ReadProperty,
  // Host only. A format in `text` suits its arguments exactly: integers are Long (%lld, %lli) or ULong (%llu,
  // %llx, %llX, %llo), floating values Double, %c and `*` Int, %s String.
  Output,  ///< (things...) as `output` takes them; o is the graph whose ids name points, if there is one
  Print,   ///< (File, values...); in a stage, (values...) for the stream `integer`
  /// (File or String, places...): Int. The format has no length modifiers: each place's type decides.
  Scan,
  ReadLine,  ///< (File, String place): Bool, false at the end of the file
  Open,      ///< (String, String): File
  Close,     ///< (File)
  Clock,     ///< Double
  Quit,      ///< (Int)
  /// Calls the function `text` of stdlib/dense/. Bit i of `integer` says that it changes argument i.
  Intrinsic,
  /// Runs the bodies of the statements in `body` at the same time; made by separate-sections.
  Sections,
  /// On the host, (variables...): saves or restores them at `savePoint`. In a step:
  /// where a run goes on from it.
  SavePoint,
  // Made by passes, for device code.
  RunStage,  ///< in a step: runs `stage`, or with a negative one asks for an ExchangePlan
  Rescan,    ///< in a step: the candidates of `stage` are no longer known
  Activate,  ///< (Point): makes the point of the graph o a candidate of `stage`
  Prefetch,  ///< (place), or (degree) for its list; (degree, any weight) for its weights too
  /// (place, old, wanted, next, done, value): `update` as one atomic step; see kernels/updates.cl
  Exchange,
  Accumulate,  ///< (place, value): adds a floating value, in any order with others
  Mark,        ///< (Point, Bool): sets or clears this worker's mark on a point of the graph o
};

/// Who else may write the place of an Update at the same time.
enum class Sharing { Shared, Private };

/// What a neighbour loop visits: all of the list, or one GPU lane's share of its edges or of its runs of
/// parallel edges.
enum class LaneShare { WholeList, Edges, Runs };

struct Stmt {
  StmtKind kind = StmtKind::Declare;
  SourceRange range;
  Var* var = nullptr;
  Expr place;
  Expr value;
  std::vector<Expr> arguments;
  Block body;
  Block other;
  Var* object = nullptr;
  std::string text;
  int64_t integer = 0;

  UpdateOp update = UpdateOp::Min;
  Sharing sharing = Sharing::Shared;
  Action action = Action::Fail;
  Function* callee = nullptr;
  Region* region = nullptr;

  Domain domain = Domain::Points;
  Direction direction = Direction::Out;
  Var* edge = nullptr;
  /// The weight of `edge`; made by bind-edges.
  Var* weight = nullptr;
  /// A `foreach` over anything but neighbours that stands in no other `foreach`.
  bool parallel = false;
  /// Of a parallel loop: it applies the writes that the loop before it put off.
  bool commits = false;
  /// Of a Declare: the object's values need not start afresh when the statement runs again.
  bool keepsValues = false;
  /// Of an Append in a stage: the item may wait for others of its work-group.
  bool gathered = false;
  /// Of a Prefetch: it is for the list of a point that a sweep comes to later.
  bool later = false;
  LaneShare share = LaneShare::WholeList;
  /// Of a RunStage, a Rescan or an Activate.
  int stage = 0;
  /// Of a Loop, where 0 is none, and of a SavePoint.
  int savePoint = 0;
  /// What passes did to a parallel loop, for `falc explain`.
  std::vector<std::string> remarks;
};

Stmt declare(Var* var, Expr value = nullptr);
Stmt assign(Expr place, Expr value, SourceRange range = {});
Stmt update(UpdateOp op, Expr place, Expr value, SourceRange range = {});
Stmt ifThen(Expr condition, Block then, Block otherwise = {}, SourceRange range = {});
Stmt loop(Expr condition, Block body, Block step = {}, SourceRange range = {});
Stmt forEach(Domain domain, Var* var, Var* object, Block body, bool parallel, SourceRange range = {});
Stmt action(Action what, Var* object, std::vector<Expr> arguments, SourceRange range = {});
/// Break, Continue, or a Return or Exit whose other fields the caller fills.
Stmt jump(StmtKind kind, SourceRange range = {});

inline bool isAction(const Stmt& stmt, Action what) {
  return stmt.kind == StmtKind::Action && stmt.action == what;
}
inline bool isLoop(const Stmt& stmt) { return stmt.kind == StmtKind::Loop || stmt.kind == StmtKind::ForEach; }
inline bool isLoopOver(const Stmt& stmt, Domain domain) {
  return stmt.kind == StmtKind::ForEach && stmt.domain == domain;
}
inline bool isNeighbourLoop(const Stmt& stmt) { return isLoopOver(stmt, Domain::Neighbours); }
/// An If without an else.
inline bool isPlainIf(const Stmt& stmt) { return stmt.kind == StmtKind::If && stmt.other.empty(); }
inline bool isSection(const Stmt& stmt) { return stmt.kind == StmtKind::If && stmt.value->op == Op::Section; }
inline bool assignsVariable(const Stmt& stmt) {
  return stmt.kind == StmtKind::Assign && stmt.place->op == Op::Variable;
}
/// Whether it gives a variable a constant.
inline bool setsFlag(const Stmt& stmt) { return assignsVariable(stmt) && stmt.value->op == Op::Constant; }
/// A loop that does nothing but mark a point's neighbours, or take the marks off.
inline bool isMarking(const Stmt& stmt) {
  return stmt.kind == StmtKind::ForEach && stmt.body.size() == 1 && isAction(stmt.body[0], Action::Mark);
}
/// The variable that it declares for the rest of its block, or null.
inline Var* declaredBy(const Stmt& stmt) {
  const bool ownsIt =
      stmt.kind == StmtKind::ForEach || stmt.kind == StmtKind::Scope || stmt.kind == StmtKind::Exit;
  return ownsIt ? nullptr : stmt.var;
}

inline bool isExtreme(UpdateOp op) { return op == UpdateOp::Min || op == UpdateOp::Max; }
/// A MIN or a MAX.
inline bool isOffer(const Stmt& stmt) { return stmt.kind == StmtKind::Update && isExtreme(stmt.update); }
/// Whether nothing asks how the update went.
inline bool ignoresResult(const Stmt& update) {
  return update.var == nullptr && update.body.empty() && update.other.empty();
}

}  // namespace fal::ir
