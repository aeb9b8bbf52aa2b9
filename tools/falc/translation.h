// A program taken through the front end and the passes.
#pragma once

#include <memory>

#include "compiler/ir/module.h"
#include "compiler/source/sources.h"
#include "tools/falc/installation.h"
#include "tools/falc/options.h"

namespace fal {

/// Gives a program's one module, or one for each function of a library. Prints the diagnostics on stderr, and
/// gives none if one was an error.
std::vector<std::unique_ptr<ir::Module>> translate(Sources& sources, const Options& options,
                                                   const Installation& installation);

}  // namespace fal
