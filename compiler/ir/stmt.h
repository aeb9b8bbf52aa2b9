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
  Loop,  ///< while `value` { `body`; `other` }: Continue goes on at `other`. `integer` is its save point, or
         ///< 0.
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
  Append,   ///< (item); in a stage, `integer` says whether the item may wait for others of its work-group
  Resize,   ///< (Long): `clear()` is 0
  Sort,     ///<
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
  /// On the host, (variables...): saves or restores them at the save point numbered `integer`. In a step:
  /// where a run goes on from it.
  SavePoint,
  // Made by passes, for device code.
  RunStage,  ///< in a step: runs the stage numbered `integer`
  Rescan,    ///< in a step: the candidates of the stage numbered `integer` are no longer known
  Activate,  ///< (Point): makes the point of the graph o a candidate of the stage numbered `integer`
  Prefetch,  ///< (place), or (degree) for its list; for that of a later point if `integer` is 1
  /// (place, old, wanted, next, done, value): `update` as one atomic step; see kernels/updates.cl
  Exchange,
  Accumulate,  ///< (place, value): adds a floating value, in any order with others
  Mark,        ///< (Point, Bool): sets or clears this worker's mark on a point of the graph o
};

/// Who else may write the place of an Update at the same time.
enum class Sharing { Shared, Private };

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
  /// On a parallel loop: it applies the writes that the loop before it put off. On a Declare: the object's
  /// values need not start afresh when the statement runs again. On a neighbour loop: it visits one lane's
  /// share of the list, and `integer` says whether parallel edges stay in one lane.
  bool auxiliary = false;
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

}  // namespace fal::ir
