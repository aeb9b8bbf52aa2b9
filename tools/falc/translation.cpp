#include "tools/falc/translation.h"

#include <llvm/Support/Process.h>

#include <cstdlib>
#include <iostream>

#include "compiler/pipeline.h"
#include "compiler/sema/front_end.h"
#include "tools/falc/failure.h"

namespace fal {

std::vector<std::unique_ptr<ir::Module>> translate(Sources& sources, const Options& options,
                                                   const Installation& installation) {
  std::string why;
  const std::optional<unsigned> file = sources.addFile(options.program, why);
  if (!file) throw Failure("cannot read " + options.program + ": " + why);

  SourceOptions sourceOptions = options.source;
  sourceOptions.standardLibrary = installation.stdlib;
  const PipelineOptions pipelineOptions{options.optimise, options.dumpIr ? &std::cerr : nullptr};
  Diagnostics diagnostics;
  std::vector<std::unique_ptr<ir::Module>> modules;
  if (options.library)
    modules = readLibrary(sources, *file, sourceOptions, options.exports, diagnostics);
  else if (auto module = readProgram(sources, *file, sourceOptions, diagnostics))
    modules.push_back(std::move(module));
  for (const auto& module : modules) runPipeline(*module, sources, pipelineOptions, diagnostics);
  if (diagnostics.hasErrors()) modules.clear();

  const bool colours = llvm::sys::Process::StandardErrHasColors() && !std::getenv("NO_COLOR");
  std::cerr << diagnostics.render(sources, colours);
  return modules;
}

}  // namespace fal
