// From source files to checked IR.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/ir/module.h"
#include "compiler/source/diagnostics.h"

namespace fal {

struct SourceOptions {
  /// Each `NAME` or `NAME=value`.
  std::vector<std::string> defines;
  /// Where `import` looks after the importing file's folder; the standard library comes last.
  std::vector<std::string> importFolders;
};

/// Preprocesses, parses and checks `file` with its imports. Gives null if it reported an error.
std::unique_ptr<ir::Module> readProgram(Sources& sources, unsigned file, const SourceOptions& options,
                                        Diagnostics& diagnostics);

}  // namespace fal
