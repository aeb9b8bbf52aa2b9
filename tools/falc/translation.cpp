#include "tools/falc/translation.h"

#include <llvm/Support/Process.h>

#include <cstdlib>
#include <iostream>

#include "compiler/pipeline.h"
#include "tools/falc/failure.h"

namespace fal {

std::unique_ptr<ir::Module> translate(Sources& sources, const Options& options,
                                      const Installation& installation) {
  std::string why;
  const std::optional<unsigned> file = sources.addFile(options.program, why);
  if (!file) throw Failure("cannot read " + options.program + ": " + why);

  SourceOptions sourceOptions = options.source;
  sourceOptions.importFolders.push_back(installation.stdlib);
  const PipelineOptions pipelineOptions{options.optimise, options.dumpIr ? &std::cerr : nullptr};
  Diagnostics diagnostics;
  std::unique_ptr<ir::Module> module = readProgram(sources, *file, sourceOptions, diagnostics);
  if (module && !runPipeline(*module, sources, pipelineOptions, diagnostics)) module.reset();

  const bool colours = llvm::sys::Process::StandardErrHasColors() && !std::getenv("NO_COLOR");
  std::cerr << diagnostics.render(sources, colours);
  return module;
}

}  // namespace fal
