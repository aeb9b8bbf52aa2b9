#include "codegen/generate.h"

#include <fmt/format.h>

#include "codegen/libraries.h"
#include "codegen/printers.h"

namespace fal {

GeneratedProgram generate(const ir::Module& module, const Sources& sources) {
  codegen::Vocabulary vocabulary(sources);
  GeneratedProgram program;
  program.kernels = codegen::printKernels(module, vocabulary);
  program.host = codegen::printHost(module, vocabulary);
  if (!program.kernels.empty()) program.fpgaLibraries.push_back({program.kernels, rt::partitionedOption});
  for (rt::KernelLibrary& library : codegen::librariesFor(module))
    program.fpgaLibraries.push_back(std::move(library));
  return program;
}

std::string stringLiteral(std::string_view text) {
  std::string literal = "\"";
  for (size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    if (c == '\n')
      literal += i + 1 < text.size() ? "\\n\"\n\"" : "\\n";
    else if (c == '"' || c == '\\')
      literal += {'\\', text[i]};
    else if (c < ' ' || c > '~')
      literal += fmt::format("\\{:03o}", c);
    else
      literal += text[i];
  }
  return literal + '"';
}

}  // namespace fal
