// A whole program in IR.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/ir/stmt.h"

namespace fal::ir {

/// `main`, or a recursive function. Every other call is inlined.
struct Function {
  std::string name;
  SourceRange range;
  Type result;
  std::vector<Var*> parameters;
  Block body;
};

/// A parameter of a typed `main`, which is a positional file (Graph, File, Matrix, Vector) or an option; or
/// one of an exported function.
struct Parameter {
  Var* var = nullptr;
  std::string help;
  /// Null if it is required. It may use earlier parameters.
  Expr fallback;
  /// The default as the user wrote it, for `--help`.
  std::string fallbackText;
  /// The graph whose ids name a Point, or that the points or edges in an exported function's parameter are
  /// of.
  Var* graph = nullptr;
  /// Whether a Graph's file is to be read as ratings.
  bool ratings = false;
  /// Whether the C++ caller gets its last value back.
  bool givenBack = false;
};

/// The function of a library that a module's `main` calls with the module's parameters.
struct Export {
  /// The Intrinsic that hands a thing to the C++ caller: (Int number of the parameter, or -1 for the result;
  /// it).
  static constexpr const char* give = "give";

  std::string name;
  Type result;
};

/// The head of a loop of `main`, at which a checkpoint may be saved.
struct SavePoint {
  SourceRange range;
  std::vector<Var*> live;
};

struct Module {
  /// The program's file name without folder and extension.
  std::string name;
  /// Of its words, imports included.
  std::string fingerprint;
  /// Each after the structs that it holds.
  std::deque<StructType> structs;
  /// Owns every variable. Those with Storage::Global need no Declare; a graph precedes its properties.
  std::deque<Var> vars;
  /// `main` comes first. It gives an Int, has no `parameters`, and begins by initialising the globals.
  std::deque<Function> functions;

  bool typedMain = false;
  std::optional<Export> exported;
  std::string help;
  /// In scope throughout `main`.
  std::vector<Parameter> parameters;

  /// Whether it changes any graph, and whether by deleting points; made by log-changes.
  bool changesGraphs = false;
  bool deletesPoints = false;
  /// Numbered from 1; made by mark-save-points.
  std::vector<SavePoint> savePoints;
  /// What runs on the devices; made by outline-regions.
  std::vector<std::shared_ptr<Region>> regions;
  /// The graphs whose weights must be parsed; made by bind-resources.
  std::set<const Var*> weighted;

  Var* newVar(std::string varName, const Type& type, SourceRange range = {}) {
    return &vars.emplace_back(Var{std::move(varName), type, range, Storage::Local});
  }
};

}  // namespace fal::ir
