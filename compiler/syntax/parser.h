// From preprocessed tokens to the syntax tree.
#pragma once

#include "compiler/syntax/ast.h"
#include "compiler/syntax/lexer.h"

namespace fal::syntax {

/// Fills `program`. Gives false if it reported an error.
bool parseProgram(Tokens tokens, ast::Program& program, Diagnostics& diagnostics);

/// The expression of an `#if`, kept in `program`. Gives null if it reported an error.
const ast::Expr* parseCondition(Tokens tokens, ast::Program& program, Diagnostics& diagnostics);

}  // namespace fal::syntax
