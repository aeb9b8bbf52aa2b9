// Directives and imports.
#pragma once

#include "compiler/source/source_options.h"
#include "compiler/syntax/ast.h"
#include "compiler/syntax/lexer.h"

namespace fal::syntax {

/// The tokens of `file`, with macros expanded and each imported file in the place of its first `import`, so
/// that macros pass both ways. `program` keeps what the tokens point into, and learns which file imports
/// which.
Tokens preprocess(Sources& sources, unsigned file, const SourceOptions& options, ast::Program& program,
                  Diagnostics& diagnostics);

}  // namespace fal::syntax
