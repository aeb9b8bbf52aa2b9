// From source files to checked IR.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/ir/module.h"
#include "compiler/source/diagnostics.h"
#include "compiler/source/source_options.h"

namespace fal {

/// Preprocesses, parses and checks `file` with its imports. Gives null if it reported an error.
std::unique_ptr<ir::Module> readProgram(Sources& sources, unsigned file, const SourceOptions& options,
                                        Diagnostics& diagnostics);

/// The same for a library, with a module for each function in `exports`, or else for each that `file` itself
/// defines, but `main` and the `static` ones. Gives none if it reported an error.
std::vector<std::unique_ptr<ir::Module>> readLibrary(Sources& sources, unsigned file,
                                                     const SourceOptions& options,
                                                     const std::vector<std::string>& exports,
                                                     Diagnostics& diagnostics);

}  // namespace fal
