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
    const auto found = context.outline->functions.find("main");
    if (found == context.outline->functions.end()) {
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

/// The intrinsics that are written in Fal. Each file has its own names and macros, apart from the program's.
class Libraries {
 public:
  Libraries(Sources& sources, const SourceOptions& options, Diagnostics& diagnostics)
      : sources_(sources), options_(options), diagnostics_(diagnostics) {}

  const sema::Outline* load(const std::string& name, const ir::Type& real, SourceRange use) {
    const auto [entry, isNew] = loaded_.try_emplace({name, real.kind});
    Library& library = entry->second;
    if (isNew) parse(name, "Real=" + toString(real), use, library);
    return library.outline ? &*library.outline : nullptr;
  }

 private:
  struct Library {
    ast::Program program;
    std::optional<sema::Outline> outline;
  };

  void parse(const std::string& name, const std::string& define, SourceRange use, Library& library) {
    const std::string path = "dense/" + name + ".fal";
    std::string why = "the standard library is not known";
    const std::optional<unsigned> file =
        options_.importFolders.empty() ? std::nullopt
                                       : sources_.addFile(options_.importFolders.back() + "/" + path, why);
    if (!file) {
      diagnostics_.report(Diag::ImportNotFound, use, {path, why});
      return;
    }
    syntax::Tokens tokens = syntax::preprocess(sources_, *file, {define}, {}, library.program, diagnostics_);
    if (syntax::parseProgram(std::move(tokens), library.program, diagnostics_))
      library.outline = sema::outlineOf(library.program, diagnostics_);
  }

  Sources& sources_;
  const SourceOptions& options_;
  Diagnostics& diagnostics_;
  std::map<std::pair<std::string, ir::TypeKind>, Library> loaded_;
};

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
  Libraries libraries(sources, options, diagnostics);
  context.loadLibrary = [&](const std::string& name, const ir::Type& real, SourceRange use) {
    return libraries.load(name, real, use);
  };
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
