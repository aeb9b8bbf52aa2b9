#include "compiler/sema/front_end.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/MD5.h>

#include <algorithm>
#include <filesystem>

#include "compiler/sema/exported_function.h"
#include "compiler/sema/lowering.h"
#include "compiler/sema/suggestions.h"
#include "compiler/syntax/parser.h"
#include "compiler/syntax/preprocessor.h"

namespace fal {
namespace {

void lowerProgram(sema::Context& context, const ast::Program& program, unsigned file,
                  const ast::Function* exported) {
  ir::Function& main =
      context.module.functions.emplace_back(ir::Function{"main", {file, 0, 0}, ir::TypeKind::Int, {}, {}});
  main.body = context.collect([&] {
    for (const ast::Declaration* global : program.globals) lowerDeclaration(context, *global);
    const ast::Function* found = context.findFunction({"main", main.range});
    if (exported != nullptr) {
      main.range = exported->head.name.range;
      lowerExported(context, *exported);
    } else if (found == nullptr) {
      context.fail(Diag::NoMain, main.range);
    } else {
      main.range = found->head.name.range;
      lowerMain(context, *found);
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
    const std::optional<unsigned> file = options_.standardLibrary.empty()
                                             ? std::nullopt
                                             : sources_.addFile(options_.standardLibrary + "/" + path, why);
    if (!file) {
      diagnostics_.report(Diag::ImportNotFound, use, {path, why});
      return;
    }
    syntax::Tokens tokens = syntax::preprocess(sources_, *file, {{define}}, library.program, diagnostics_);
    if (syntax::parseProgram(std::move(tokens), library.program, diagnostics_))
      library.outline = sema::outlineOf(library.program, diagnostics_);
  }

  Sources& sources_;
  const SourceOptions& options_;
  Diagnostics& diagnostics_;
  std::map<std::pair<std::string, ir::TypeKind>, Library> loaded_;
};

/// A file with its imports, from which modules are made.
class Unit {
 public:
  Unit(Sources& sources, unsigned file, const SourceOptions& options, Diagnostics& diagnostics)
      : sources_(sources), file_(file), diagnostics_(diagnostics), libraries_(sources, options, diagnostics) {
    syntax::Tokens tokens = syntax::preprocess(sources, file, options, program_, diagnostics);
    llvm::MD5 digest;
    for (const syntax::Token& token : tokens) digest.update(std::string(token.text) + ' ');
    llvm::MD5::MD5Result sum;
    digest.final(sum);
    fingerprint_ = sum.digest().str();
    if (!diagnostics.hasErrors() && syntax::parseProgram(std::move(tokens), program_, diagnostics))
      outline_ = sema::outlineOf(program_, diagnostics);
  }

  bool parsed() const { return outline_.has_value(); }

  std::vector<const ast::Function*> functionsToExport(const std::vector<std::string>& names) {
    std::vector<const ast::Function*> chosen;
    std::vector<std::string> known;
    for (const ast::Function& function : program_.functions) {
      const ast::Name& name = function.head.name;
      if (name.text == "main") continue;
      known.push_back(name.str());
      const bool wanted = names.empty() ? name.range.file == file_ && !function.head.type->isStatic
                                        : std::count(names.begin(), names.end(), name.text) != 0;
      if (wanted && outline_->find({name.text, {file_, 0, 0}}, diagnostics_) == &function)
        chosen.push_back(&function);
    }
    const auto refuse = [&](const std::string& why) {
      diagnostics_.report(Diag::BadMain, {file_, 0, 0}, {why});
    };
    for (const std::string& name : names)
      if (std::count(known.begin(), known.end(), name) == 0)
        refuse("there is no function '" + name + "' to export" + sema::suggestion(name, known));
    if (names.empty() && chosen.empty())
      refuse("the library has no function to export; name imported ones with EXPORTS or --export");
    return chosen;
  }

  /// With `main` as its entry unless a function is `exported`. Gives null if an error has been reported.
  std::unique_ptr<ir::Module> lower(const ast::Function* exported) {
    auto module = std::make_unique<ir::Module>();
    module->name = std::filesystem::path(sources_.position({file_, 0, 0}).path).stem().string();
    module->fingerprint = fingerprint_;
    sema::Context context(sources_, *outline_, *module, diagnostics_);
    context.loadLibrary = [&](const std::string& name, const ir::Type& real, SourceRange use) {
      return libraries_.load(name, real, use);
    };
    try {
      lowerProgram(context, program_, file_, exported);
      if (!std::exchange(restChecked_, true)) checkRest(context, program_);
    } catch (const sema::LimitReached&) {
      return nullptr;
    }
    if (diagnostics_.hasErrors()) return nullptr;
    sema::extendLifetimes(*module);
    return module;
  }

 private:
  Sources& sources_;
  unsigned file_;
  Diagnostics& diagnostics_;
  ast::Program program_;
  std::optional<sema::Outline> outline_;
  Libraries libraries_;
  std::string fingerprint_;
  bool restChecked_ = false;
};

}  // namespace

std::unique_ptr<ir::Module> readProgram(Sources& sources, unsigned file, const SourceOptions& options,
                                        Diagnostics& diagnostics) {
  Unit unit(sources, file, options, diagnostics);
  return unit.parsed() ? unit.lower(nullptr) : nullptr;
}

std::vector<std::unique_ptr<ir::Module>> readLibrary(Sources& sources, unsigned file,
                                                     const SourceOptions& options,
                                                     const std::vector<std::string>& exports,
                                                     Diagnostics& diagnostics) {
  Unit unit(sources, file, options, diagnostics);
  if (!unit.parsed()) return {};
  std::vector<std::unique_ptr<ir::Module>> modules;
  for (const ast::Function* function : unit.functionsToExport(exports))
    modules.push_back(unit.lower(function));
  if (diagnostics.hasErrors()) modules.clear();
  return modules;
}

}  // namespace fal
