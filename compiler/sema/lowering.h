// The parts of lowering, which call each other as the syntax nests. Each emits the statements that its piece
// needs and gives a pure expression. A null expression, or no type, means that a mistake has been reported.
#pragma once

#include <functional>

#include "compiler/sema/context.h"

namespace fal::sema {

using Body = std::function<void()>;

// types.cpp

/// A plain `Graph` has no weight type yet, and an array written `[]` has length 0.
std::optional<Type> resolve(Context& context, const ast::Declarator& declarator);
/// Without a declarator's pointers and dimensions. It defines a struct that is written out.
std::optional<Type> resolveBase(Context& context, const ast::Type& type);
/// As `resolve`, but a `char` array that serves as a buffer is a String.
std::optional<Type> resolveVariable(Context& context, const ast::Declarator& declarator);
/// Whether an argument or a dimension is a type, and that type.
bool namesType(const Context& context, const ast::Expr& expr);
std::optional<Type> resolveArgument(Context& context, const ast::Expr& expr);
/// A property, a collection or an array of `element`, if it can hold one.
std::optional<Type> holderOf(Context& context, TypeKind kind, const Type& element, Var* graph,
                             SourceRange range, int64_t length = 0);
/// A graph whose weights are unsaid has `int` ones, and a dense object holds `double`.
Type withWeights(const Type& type);
int64_t sizeOf(const Type& type);
/// Reports `what` if a kernel could not hold a value of this type.
bool fitsDevices(Context& context, const std::string& what, const Type& type, SourceRange range);

// declarations.cpp

void lowerDeclaration(Context& context, const ast::Declaration& declaration);
/// A value of `type` from `{...}`.
Expr lowerBraces(Context& context, const Type& type, const ast::Expr& braces);

// graphs.cpp: which graph a point or an edge belongs to

/// That of its type, or else the only one in sight. Reports if there is none.
Var* graphOf(Context& context, const Expr& element, SourceRange range, bool anyRelative = false);
/// The only graph in sight, or null. With `anyRelative`, graphs that share their points count as one.
Var* soleGraph(const Context& context, bool anyRelative);
/// Records that `graph` has the points of `origin`.
void relate(Context& context, const Var* graph, Var* origin);
bool related(const Context& context, const Var* a, const Var* b);
/// Reports if an edge of `used` cannot stand for one of `owner`.
bool checkEdgeGraph(Context& context, const Var* used, const Var* owner, SourceRange range);
/// Declares one of Falcon's properties, unless the graph has it.
Var* attach(Context& context, Var* graph, const ast::Name& name, Type type);
/// As `attach`, from the arguments of `addPointProperty` or its like.
Var* addProperty(Context& context, Var* graph, TypeKind kind, const ast::Expr& name, const ast::Expr& type);
/// The property that `object.name` means, where `object` is a graph, a point or an edge; or null.
Var* findAttached(Context& context, const Expr& object, std::string_view name);
Expr idOf(Context& context, const Expr& point, SourceRange range);

// expressions.cpp

/// Anything that an expression can be: a value, an open value, an object, `argv`, or nothing.
Expr lower(Context& context, const ast::Expr& expr, bool used = true);
/// As `lower`, but strings pass in a parallel loop too.
Expr lowerUnchecked(Context& context, const ast::Expr& expr, bool used = true);
/// A value, which may be open.
Expr lowerOperand(Context& context, const ast::Expr& expr);
Expr lowerValue(Context& context, const ast::Expr& expr);
Expr lowerAs(Context& context, const Type& type, const ast::Expr& expr);
/// An integer, a point or an edge, converted to `type`.
Expr lowerWhole(Context& context, const Type& type, const ast::Expr& expr);
/// Never null: a wrong condition counts as true.
Expr lowerCondition(Context& context, const ast::Expr& expr);
Expr lowerName(Context& context, const ast::Name& name);
Expr coerce(Context& context, const Type& type, const Expr& value, SourceRange range);
Expr combine(Context& context, Op op, const ast::Name& spelling, const Expr& left, const Expr& right,
             SourceRange range);
/// Gives `value` if `suits`; otherwise reports that `wanted` was expected.
Expr require(Context& context, const Expr& value, bool suits, const std::string& wanted, SourceRange range);

// members.cpp

/// What a loop can run over.
struct Things {
  ir::Domain domain = ir::Domain::Points;
  Var* object = nullptr;
  /// Of neighbours.
  Expr point;
  ir::Direction direction = ir::Direction::Out;
  bool givesEdges = false;
  /// Of a range.
  std::vector<Expr> bounds;
};

/// Whether `object.name` is such as `g.points` or `p.outnbrs`. If so, `things` is set, or a mistake reported.
bool listedThings(Context& context, const Expr& object, const ast::Expr& member,
                  std::optional<Things>& things);
Expr memberOf(Context& context, const Expr& object, const ast::Expr& member);
Expr lowerMember(Context& context, const ast::Expr& member);
/// It may give a row of a matrix or a member of a batch, which is no value.
Expr lowerIndex(Context& context, const ast::Expr& index);
/// A point or an edge of `graph`.
Type elementType(TypeKind kind, Var* graph);
Expr itemOf(const Expr& collection, Expr index, SourceRange range);
Expr sizeOfCollection(const Expr& collection, SourceRange range);

// dense.cpp: matrices, vectors and batches

/// Whether it is a dense object, or one with fewer indices than an element takes.
bool awaitsIndex(const Expr& expr);
Expr indexDense(Context& context, const Expr& base, const ast::Expr& index);
/// Reports a row or a member where an element is due.
Expr wholeElement(Context& context, const Expr& value, SourceRange range);
/// `rows`, `cols` or `size`.
Expr denseMember(Context& context, const Expr& object, const ast::Expr& member);
/// Gives a dense object this shape, and zeros.
Expr reshape(Context& context, const Expr& object, const std::vector<const ast::Expr*>& shape,
             SourceRange range);
/// Emits a call of a function of stdlib/dense/. Bit i of `changed` says that it changes argument i.
Expr emitIntrinsic(Context& context, const std::string& function, std::vector<Expr> arguments,
                   int64_t changed, SourceRange range);

// assignments.cpp

Expr lowerAssignment(Context& context, const ast::Expr& expr, bool used);
/// Gives `target`, which `expr` was lowered to, if it is a place or an object that may be changed.
Expr writable(Context& context, const ast::Expr& expr, const Expr& target);
/// A place that may be changed.
Expr lowerPlace(Context& context, const ast::Expr& expr);
/// The same place, whatever happens later to the variables in its indices.
Expr pinned(Context& context, const Expr& place);
/// `target = value`, for places and for objects.
void store(Context& context, const Expr& target, const Expr& value, SourceRange range,
           SourceRange valueRange);
void exchange(Context& context, const Expr& a, const Expr& b, SourceRange range);

// statements.cpp

void lowerStatement(Context& context, const ast::Stmt& stmt);
/// In a scope of its own.
void lowerNested(Context& context, const ast::Stmt& stmt);
/// `if (condition) body`. The parts of an `&&` that have effects become nested Ifs.
void lowerGuarded(Context& context, const ast::Expr& condition, SourceRange range, const Body& body);

// loops.cpp

void lowerWhile(Context& context, const ast::Stmt& stmt);
void lowerForeach(Context& context, const ast::Stmt& stmt);
/// If `stmt` is a `ReduxSum=` over a graph, or the `if` of one, lowers it and gives true.
bool lowerReduction(Context& context, const ast::Stmt& stmt);
/// Fills the graph that `target` gives for the type of the source; without a `target`, a temporary one.
Expr lowerSubgraph(Context& context, const ast::Expr& expr, const std::function<Var*(const Type&)>& target);
/// Emits a loop over the points or edges that a property has.
void forEachElement(Context& context, const Var* property, SourceRange range,
                    const std::function<void(const Expr&)>& body);

// calls.cpp

Expr lowerCall(Context& context, const ast::Expr& call, bool used);
/// Calls a function with arguments that are lowered already.
Expr invoke(Context& context, const ast::Function& function, const ast::Expr& call,
            std::vector<Expr> arguments);
/// Lowers the statements of the current frame's function.
void lowerBody(Context& context);
/// A function that runs off its end gives zero.
void endWithReturn(ir::Function& function);
/// Checks a function that nobody calls.
void checkUncalled(Context& context, const ast::Function& function);

// arguments.cpp

/// Reports unless a call has from `least` to `most` arguments, and then points out the `function`, if given.
bool checkArgumentCount(Context& context, const ast::Expr& call, size_t least, size_t most,
                        const ast::Function* function = nullptr);
/// Converts an argument for each parameter of the current frame's function, and binds the parameter to it. A
/// null one becomes the default, or is made up if there is no `call`. Gives whether all are valid.
bool bindArguments(Context& context, const ast::Expr* call, std::vector<Expr>& arguments);

// main_function.cpp

void lowerMain(Context& context, const ast::Function& main);

// lifetimes.cpp

/// Gives Storage::Global to each variable that is used outside the block that declares it.
void extendLifetimes(ir::Module& module);

}  // namespace fal::sema
