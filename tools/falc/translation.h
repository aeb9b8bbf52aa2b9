// A program taken through the front end and the passes.
#pragma once

#include <memory>

#include "compiler/ir/module.h"
#include "compiler/source/sources.h"
#include "tools/falc/installation.h"
#include "tools/falc/options.h"

namespace fal {

/// Prints the diagnostics on stderr, and gives null if one was an error.
std::unique_ptr<ir::Module> translate(Sources& sources, const Options& options,
                                      const Installation& installation);

}  // namespace fal
