// The passes, in order.
#pragma once

#include <iosfwd>
#include <string>

#include "compiler/ir/module.h"
#include "compiler/source/diagnostics.h"

namespace fal {

struct PipelineOptions {
  /// False for `-O0`: no schedule is inferred.
  bool optimise = true;
  /// Gets the IR after each pass.
  std::ostream* dump = nullptr;
};

/// Turns the front end's IR into what the printers take. Gives false if it reported an error, and throws
/// std::logic_error, naming the pass, if the verifier finds the IR broken.
bool runPipeline(ir::Module& module, const Sources& sources, const PipelineOptions& options,
                 Diagnostics& diagnostics);

/// What `falc explain` prints about a module that has been through the pipeline.
std::string explain(const ir::Module& module, const Sources& sources);

}  // namespace fal
