// Expressions of the IR. They are immutable and have no effect other than failing a check.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/ir/type.h"

namespace fal::ir {

/// Conversions are explicit: the operands of arithmetic and comparisons have one type (Int or wider, or
/// Point or Edge in comparisons, Min and Max), and conditions are Bool. `o` is the expression's `var`.
enum class Op {
  Constant,  ///< `integer` (Bool, integers, Point, Edge, a null File), `real` or `text`
  Zero,      ///< the starting value of a struct or an array: zeros, and NONE in its points and edges
  Variable,  ///< o
  Field,     ///< (struct), field number `integer`
  Index,     ///< (array, Long)
  Element,   ///< o[(Point or Edge)] of a property
  Item,      ///< o[(Long)] of a collection or a vector; a matrix takes two indices and a batch three
  Convert,   ///< (scalar) to `type`, as C does. Points and edges convert to and from integers unchecked.
  Select,    ///< (condition, then, else); evaluates only the side taken
  Negate,
  Not,
  Complement,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  And,    ///< short-circuits
  Or,     ///< short-circuits
  Equal,  ///< also on two Strings or two Files, like NotEqual
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Min,
  Max,
  Abs,
  Math,    ///< the math.h function `text` (its double name), on operands that are all Float or all Double
  Random,  ///< (ULong seed, ULong i): Double
  Hash,    ///< (ULong): ULong
  // Of the graph o.
  PointCount,      ///< Int
  EdgeCount,       ///< Long
  IsUndirected,    ///< Bool
  PointAt,         ///< (Long): Point, checked
  EdgeAt,          ///< (Long): Edge, checked
  OutDegree,       ///< (Point): Int
  InDegree,        ///< (Point): Int
  OutEdgeAt,       ///< (Point, Long): Edge
  InEdgeAt,        ///< (Point, Long): Edge
  EdgeSource,      ///< (Edge): Point
  EdgeTarget,      ///< (Edge): Point
  EdgeWeight,      ///< (Edge): the weight type
  EdgeTwin,        ///< (Edge): Edge
  EdgeBetween,     ///< (Point, Point): `getedge`; NONE if there is none
  HasEdge,         ///< (Point, Point): Bool
  PointId,         ///< (Point): String; host only
  PointById,       ///< (String): Point; host only
  SlotOf,          ///< (Point): Slot
  IndexOf,         ///< (Slot): Point
  LeastWeight,     ///< Double; host only
  GreatestWeight,  ///< Double; host only
  Marked,          ///< (Point): whether this worker has marked it; device only
  // These four occur only in a program that changes a graph.
  IsDeleted,   ///< (Point or Edge): Bool
  Living,      ///< (Point or Edge): the same, checked
  ListedEdge,  ///< (Long): the Edge at that place of `g.edges`
  EdgeIndex,   ///< (Edge): where edge properties keep its value
  // Of the collection or set o.
  Size,      ///< Long
  Contains,  ///< (item): Bool
  Find,      ///< (Point): Point
  /// Long: the rows (`integer` 0) or the columns (1) of the dense object o, or of its member (Long). The
  /// items of a vector and the members of a batch count as rows.
  Extent,
  // Host only.
  ArgumentCount,   ///< `argc`: Int
  Argument,        ///< `argv[(Long)]`: String
  PathOf,          ///< (File): String
  ParseInteger,    ///< (String): Long, as `atol`
  ParseReal,       ///< (String): Double, as `atof`
  ResumeAt,        ///< Int: the save point at which this run goes on, or 0
  SaveIsDue,       ///< Bool
  Section,         ///< Bool, always true: it guards the section numbered `integer` until separate-sections
  StandardStream,  ///< File number `integer`: 0, 1 or 2
};

struct ExprNode;
using Expr = std::shared_ptr<const ExprNode>;

struct ExprNode {
  Op op = Op::Constant;
  Type type;
  std::vector<Expr> operands;
  Var* var = nullptr;
  int64_t integer = 0;
  double real = 0;
  std::string text;
  SourceRange range;
};

Expr makeExpr(ExprNode node);
Expr makeExpr(Op op, const Type& type, std::vector<Expr> operands, SourceRange range = {});
/// An operation of a graph, a collection or a set.
Expr query(Op op, const Type& type, Var* object, std::vector<Expr> operands = {}, SourceRange range = {});
/// `value` in any scalar type.
Expr constant(const Type& type, int64_t value, SourceRange range = {});
Expr realConstant(const Type& type, double value, SourceRange range = {});
Expr stringConstant(std::string text, SourceRange range = {});
inline Expr boolean(bool value) { return constant(TypeKind::Bool, value ? 1 : 0); }
/// What a variable of this type starts as.
Expr zero(const Type& type);
/// `INF`, and the least value of a type.
Expr greatest(const Type& type, SourceRange range = {});
Expr least(const Type& type);
Expr use(Var* var, SourceRange range = {});
Expr element(Var* property, Expr at, SourceRange range = {});
/// Gives `value` itself if it has the type, and folds constants.
Expr convert(const Type& type, Expr value);
/// An operator on operands of one type; comparisons give Bool.
Expr binary(Op op, Expr left, Expr right, SourceRange range = {});
/// These three fold constants. `negation` turns comparisons of integers round.
Expr negation(const Expr& condition);
Expr conjunction(const Expr& a, const Expr& b);
Expr disjunction(const Expr& a, const Expr& b);

bool isComparison(Op op);
inline bool isHostOnly(Op op) { return op >= Op::ArgumentCount; }
/// Whether it is a constant of this value, in any scalar type.
bool isConstant(const Expr& expr, int64_t value);
/// Structural equality, ranges apart.
bool same(const Expr& a, const Expr& b);
/// The Variable, Element or Item under any Fields and Indexes.
const Expr& placeRoot(const Expr& place);

}  // namespace fal::ir
