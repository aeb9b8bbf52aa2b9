// Types and variables of the IR.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/source/sources.h"

namespace fal::ir {

struct Var;
struct StructType;

enum class TypeKind {
  Void,
  Bool,
  Char,
  UChar,
  Int,
  UInt,
  Long,
  ULong,
  Float,
  Double,
  Point,   ///< a point's index, 32 bits; NONE is -1
  Slot,    ///< a point's place in a partition; made by assign-slots
  Edge,    ///< an edge's index, 64 bits; NONE is -1
  String,  ///< host only: `char*`, a `char` buffer that is scanned into, or an `Id`; held by value
  File,    ///< host only
  Struct,
  Array,
  // Objects: named by a variable, never the value of an expression.
  Graph,
  PointProperty,
  EdgeProperty,
  Collection,
  Set,
  Matrix,
  Vector,
  Batch,  ///< of matrices, each with its own shape
};

struct Type {
  TypeKind kind = TypeKind::Void;
  /// What an array, a property, a collection or a dense object holds; a graph's weight.
  std::shared_ptr<const Type> element;
  /// An array's length.
  int64_t length = 0;
  const StructType* record = nullptr;
  /// The graph of a property or a set. For a point or an edge it may be null, and only sema reads it.
  Var* graph = nullptr;

  Type() = default;
  Type(TypeKind typeKind) : kind(typeKind) {}  // NOLINT(google-explicit-constructor): a kind is a type

  bool isInteger() const { return kind >= TypeKind::Bool && kind <= TypeKind::ULong; }
  bool isFloating() const { return kind == TypeKind::Float || kind == TypeKind::Double; }
  bool isArithmetic() const { return isInteger() || isFloating(); }
  bool isSigned() const { return kind == TypeKind::Char || kind == TypeKind::Int || kind == TypeKind::Long; }
  bool isScalar() const { return kind >= TypeKind::Bool && kind <= TypeKind::Edge; }
  bool isPointProperty() const { return kind == TypeKind::PointProperty; }
  bool isProperty() const { return kind == TypeKind::PointProperty || kind == TypeKind::EdgeProperty; }
  bool isObject() const { return kind >= TypeKind::Graph; }
  bool isDense() const { return kind >= TypeKind::Matrix; }
  /// Whether a declaration may leave its `element` unsaid.
  bool isGeneric() const { return kind == TypeKind::Graph || isDense(); }
};

/// Equality ignores `graph`.
bool operator==(const Type& a, const Type& b);
inline bool operator!=(const Type& a, const Type& b) { return !(a == b); }

/// An array, property, collection or graph of `element`.
Type containerOf(TypeKind kind, const Type& element, Var* graph = nullptr, int64_t length = 0);
/// Matrix, Vector or Batch; Void for any other word.
TypeKind denseKindNamed(std::string_view word);
/// As a user writes it.
std::string toString(const Type& type);

struct StructType {
  struct Field {
    std::string name;
    Type type;
  };
  std::string name;
  std::vector<Field> fields;
};

enum class Storage {
  Local,      ///< declared by one statement, or a parameter
  Reference,  ///< an object that a recursive function takes as a parameter
  Global,     ///< lives as long as the program; a Declare, if it has one, starts it afresh
  State,      ///< a scalar of a region's state, which all workers see
  Constant,   ///< a worker's copy of a scalar of the state
  Worker,     ///< private to a worker, and kept from one item to the next
};

/// Variables are told apart by address. Names are the user's and need not be unique.
struct Var {
  std::string name;
  Type type;
  SourceRange range;
  Storage storage = Storage::Local;
};

}  // namespace fal::ir
