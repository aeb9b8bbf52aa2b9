// `falc generate`: sources for another build system to compile.
#pragma once

#include <memory>
#include <vector>

#include "compiler/ir/module.h"
#include "tools/falc/options.h"

namespace fal {

/// Writes NAME.cpp, the files that it includes, and NAME.d, which lists the files that they were made from.
void writeBuildInputs(const std::vector<std::unique_ptr<ir::Module>>& modules, const Sources& sources,
                      const Options& options);

}  // namespace fal
