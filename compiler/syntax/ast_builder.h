// From ANTLR's parse tree, free of syntax errors, to the syntax tree.
#pragma once

#include "compiler/syntax/ast.h"
#include "compiler/syntax/lexer.h"

// Last, because ANTLR undefines EOF.
#include "FalParser.h"

namespace fal::syntax {

/// `tokens` are those that were parsed. Malformed literals and types, and trees too deep, are reported.
void buildProgram(FalParser::ProgramContext* tree, const Tokens& tokens, ast::Program& program,
                  Diagnostics& diagnostics);
const ast::Expr* buildExpression(FalParser::ExpressionContext* tree, const Tokens& tokens,
                                 ast::Program& program, Diagnostics& diagnostics);

}  // namespace fal::syntax
