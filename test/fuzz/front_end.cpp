// Any text must get diagnostics or code: never a crash, an internal error or a leak.
#include "compiler/sema/front_end.h"

#include "codegen/generate.h"
#include "compiler/pipeline.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  fal::Sources sources;
  fal::Diagnostics diagnostics;
  const unsigned file = sources.addText("fuzz.fal", {data, size});
  const auto module = fal::readProgram(sources, file, {{}, {}, FALC_STDLIB}, diagnostics);
  if (module && fal::runPipeline(*module, sources, {size % 4 != 0, nullptr}, diagnostics)) {
    fal::generate(*module, sources);
    fal::explain(*module, sources);
  }
  diagnostics.render(sources, false);
  return 0;
}
