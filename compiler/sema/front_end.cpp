#include "compiler/sema/front_end.h"

#include <filesystem>

#include "compiler/sema/lowering.h"
#include "compiler/syntax/parser.h"
#include "compiler/syntax/preprocessor.h"

namespace fal {
namespace {

void lowerProgram(sema::Context& context, const ast::Program& program, unsigned file) {
  ir::Function& main =
      context.module.functions.emplace_back(ir::Function{"main", {file, 0, 0}, ir::TypeKind::Int, {}, {}});
  main.body = context.collect([&] {
    for (const ast::Declaration* global : program.globals) lowerDeclaration(context, *global);
    const auto found = context.outline.functions.find("main");
    if (found == context.outline.functions.end()) {
      context.fail(Diag::NoMain, main.range);
    } else {
      main.range = found->second->head.name.range;
      lowerMain(context, *found->second);
    }
  });
  sema::endWithReturn(main);
}

/// Lowers the functions that nobody calls, for their mistakes alone.
void checkRest(sema::Context& context, const ast::Program& program) {
  ir::Module& module = context.module;
  const size_t vars = module.vars.size();
  const size_t functions = module.functions.size();
  const size_t structs = module.structs.size();
  context.standIn = module.newVar("graph", sema::withWeights(ir::TypeKind::Graph));
  context.collect([&] {
    for (const ast::Function& function : program.functions)
      if (context.called.count(&function) == 0 && function.head.name.text != "main")
        checkUncalled(context, function);
  });
  module.vars.resize(vars);
  module.functions.resize(functions);
  module.structs.resize(structs);
}

}  // namespace

std::unique_ptr<ir::Module> readProgram(Sources& sources, unsigned file, const SourceOptions& options,
                                        Diagnostics& diagnostics) {
  ast::Program program;
  syntax::Tokens tokens =
      syntax::preprocess(sources, file, options.defines, options.importFolders, program, diagnostics);
  if (diagnostics.hasErrors() || !syntax::parseProgram(std::move(tokens), program, diagnostics))
    return nullptr;

  auto module = std::make_unique<ir::Module>();
  module->name = std::filesystem::path(sources.position({file, 0, 0}).path).stem().string();
  const sema::Outline outline = sema::outlineOf(program, diagnostics);
  sema::Context context(sources, outline, *module, diagnostics);
  try {
    lowerProgram(context, program, file);
    checkRest(context, program);
  } catch (const sema::LimitReached&) {
    return nullptr;
  }
  if (diagnostics.hasErrors()) return nullptr;
  sema::extendLifetimes(*module);
  return module;
}

}  // namespace fal
