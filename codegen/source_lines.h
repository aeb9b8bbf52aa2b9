// What generated code tells --profile, --trace and the progress line about the program's source.
#pragma once

#include "codegen/vocabulary.h"

namespace fal::codegen {

/// A string literal with the place and the text of a line.
std::string sourceLine(const Vocabulary& vocabulary, SourceRange range);
/// The definition of `lines`; see runtime/observe/source_line.h.
std::string lineTable(const ir::Module& module, const Vocabulary& vocabulary);
/// Whether a statement of the host is worth a line of the profile. Such a one declares nothing.
bool takesLong(const ir::Stmt& stmt);

}  // namespace fal::codegen
