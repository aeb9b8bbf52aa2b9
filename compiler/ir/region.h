// The part of the IR that runs on devices.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/ir/partitioning.h"

namespace fal::ir {

/// The arrays of a graph, as the runtime's GraphPart names them.
enum class GraphPart {
  OutBounds,
  OutEnds,
  OutWeights,
  InBounds,
  InEnds,
  InWeights,
  InEdges,
  Sources,
  Indices,
  SlotsOfIndices,
  OutEdges,
  EdgeRecords,
  EdgeList,
  Deleted,
};

/// Why a point that is not a candidate would do nothing if it ran.
enum class FrontierKind {
  Level,       ///< its key is not the level that the filter asks for
  Idempotent,  ///< it has made its offers, and nothing that it reads has changed
  Filter,      ///< the filter turned it down, and nothing that the filter reads has changed
  Settled,     ///< it touches only its own fields and left them as they were
};

struct Frontier {
  FrontierKind kind = FrontierKind::Filter;
  /// Holds for each point that has anything to do. It reads only the point's own fields, and cannot fail.
  Expr filter;
  /// The point's field that its level or its offers come from, and the order in which keys are best.
  Expr key;
  UpdateOp order = UpdateOp::Min;
  Expr level;
  /// If the best keys may go first: a scalar of the state that says whether they still may.
  Var* inOrder = nullptr;
  /// Whether the keys stay as they are while the loop goes through their levels.
  bool steadyKeys = false;
};

/// A sum over each point's neighbours that a tiled pass makes before the body runs.
struct TiledSum {
  Direction direction = Direction::In;
  Var* values = nullptr;
  Var* total = nullptr;
};

/// A `#define` that tells a skeleton about its stage. The text is followed by the spelling of `expr`, `type`
/// or `var`, if there is one.
struct Setting {
  std::string name;
  std::string text = {};
  Expr expr = nullptr;
  Type type = {};
  Var* var = nullptr;
};

/// One parallel loop. Its skeleton is frontier.cl, tiles.cl or, with neither of those members, sweep.cl.
struct Stage {
  /// From 1, in the order of the program's text; then those that receive.
  int number = 0;
  /// Whether it makes candidates of the points that an exchange changed.
  bool receives = false;
  /// split-stages moves its body into `functions`.
  Stmt loop;
  /// Whether it stands in a loop, on the host or in the step.
  bool repeated = false;
  std::optional<Frontier> frontier;
  std::optional<TiledSum> tiles;
  /// What it touches, for `falc explain`.
  std::vector<std::string> effects;

  /// A worker runs these around each share of work.
  Block start;
  Block finish;
  /// The stages that it makes candidates for.
  std::vector<int> activates;
  /// What the skeleton calls and must know.
  std::vector<Function> functions;
  std::vector<Setting> settings;
  /// What the skeleton itself reads of the loop's graph.
  std::set<GraphPart> parts;
};

/// A group of a kernel's arguments, as the runtime's Binding describes them.
struct Binding {
  enum class Kind { Graph, Reads, Writes, Grows, Candidates, InTiles, OutTiles, PrivateBags, Marks };

  Kind kind = Kind::Graph;
  /// The graph, the store or the private collection.
  Var* object = nullptr;
  std::set<GraphPart> parts = {};
  /// The stage that candidates or tiles belong to.
  const Stage* stage = nullptr;
};

/// A scalar that the step and the stages share.
struct StateVar {
  Var* var = nullptr;
  /// What the host sets it to, and the host's variable that gets its last value. Either may be null.
  Expr first;
  Var* result = nullptr;
};

/// The places of the scalars with which a state begins, where the runtime's StateHead finds them.
enum StateHead : size_t { PartitionedPlace, AgainPlace, TurnsPlace };

/// Parallel loops with the scalar code between and around them, which one kernel runs to the end.
struct Region {
  int number = 0;
  SourceRange range;
  std::vector<StateVar> state;
  /// The scalar code, with a RunStage for each parallel loop. resume-steps makes it a function of the stage
  /// that has just ended, which gives the next.
  Function step;
  std::vector<Stage> stages;
  /// Those with Storage::Constant or Storage::Worker.
  std::vector<Var*> workerVars;
  std::vector<Binding> bindings;
  Partitioning partitioning;

  Stage& stage(int stageNumber);
  /// Adds a scalar to the state at `place`, or at its end. The host sets it to `first`, unless that is null.
  Var* addState(Module& module, const std::string& name, const Type& type, Expr first = nullptr,
                size_t place = SIZE_MAX);
  /// The number of the binding that holds the object itself, rather than scratch for it; or -1.
  int bindingOf(const Var* object) const;
  /// The step's body, and every block of every stage.
  std::vector<Block*> blocks();
};

/// The arrays of its graph that an expression reads, its operands apart.
std::set<GraphPart> partsFor(const ExprNode& expr);
/// Those that a neighbour loop reads, if it walks in `direction` and its body uses the edge or the weight.
std::set<GraphPart> partsFor(Direction direction, bool edge, bool weight);

}  // namespace fal::ir
