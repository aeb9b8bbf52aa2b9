// C's rules for operators and conversions, on expressions of the IR. Each gives null where the types do not
// fit.
//
// `INF` and `NONE` have no type until they meet one. They, and the expressions that merely pass them on, are
// *open*: their type is Void until `converted` settles them.
#pragma once

#include "compiler/ir/expr.h"

namespace fal::sema {

ir::Expr openConstant(const std::string& name, SourceRange range = {});
bool isOpen(const ir::Expr& expr);
/// Gives an open expression the type that suits it when it meets none.
ir::Expr settled(const ir::Expr& expr);

/// What a call without a result gives.
ir::Expr nothing();
/// `argv`.
ir::Expr argumentList();
bool isArgumentList(const ir::Expr& expr);
/// An expression's type, for a message.
std::string describe(const ir::Expr& expr);

/// Whether it is an integer, a point or an edge.
bool isWhole(const ir::Type& type);
/// Whether it is or holds a string or a file.
bool isHostOnly(const ir::Type& type);
/// The type in which C computes with a value of this one.
ir::Type promoted(const ir::Type& type);

/// The same value, said to be of `type`, which differs at most in its graphs.
ir::Expr retyped(const ir::Expr& expr, const ir::Type& type);
/// The same point or edge, as one of `graph`.
ir::Expr inGraph(const ir::Expr& expr, ir::Var* graph);

/// As by assignment.
ir::Expr converted(const ir::Type& type, const ir::Expr& value);
ir::Expr truthOf(const ir::Expr& value);
/// These fold constants, unless the program would stop.
ir::Expr unaryResult(ir::Op op, const ir::Expr& operand, SourceRange range);
ir::Expr binaryResult(ir::Op op, ir::Expr left, ir::Expr right, SourceRange range);
ir::Expr selectResult(const ir::Expr& condition, ir::Expr then, ir::Expr otherwise, SourceRange range);

ir::Expr fieldOf(const ir::Expr& record, size_t number, SourceRange range);
ir::Expr arrayElement(const ir::Expr& array, ir::Expr index, SourceRange range);

}  // namespace fal::sema
