#include "codegen/generate.h"

#include <set>

#include "codegen/printers.h"
#include "stdlib/dense/engine/programs.h"

namespace fal {

GeneratedProgram generate(const ir::Module& module, const Sources& sources) {
  codegen::Vocabulary vocabulary(sources);
  GeneratedProgram program;
  program.kernels = codegen::printKernels(module, vocabulary);
  program.host = codegen::printHost(module, vocabulary);
  if (!program.kernels.empty()) program.fpgaLibraries.push_back({program.kernels, rt::partitionedOption});
  std::set<std::string> reals;
  for (const ir::Var& var : module.vars)
    if (var.type.isDense() && var.type.element->isFloating()) reals.insert(toString(*var.type.element));
  for (const std::string& real : reals) program.fpgaLibraries.push_back(rt::dense::fpgaLibrary(real));
  return program;
}

}  // namespace fal
