#include "tools/falc/build_inputs.h"

#include <llvm/Support/SourceMgr.h>

#include <algorithm>
#include <set>

#include "codegen/cpp_library.h"
#include "tools/falc/failure.h"
#include "tools/falc/files.h"
#include "tools/falc/project.h"

namespace fal {
namespace {

namespace fs = std::filesystem;

std::string escapedForMake(const fs::path& path) {
  std::string text;
  for (const char c : fs::absolute(path).string()) {
    if (c == ' ' || c == '#') text += '\\';
    if (c == '$') text += '$';
    text += c;
  }
  return text;
}

std::string dependencies(const fs::path& target, const Sources& sources) {
  std::set<std::string> paths;
  for (unsigned file = 1; file <= sources.manager().getNumBuffers(); ++file) {
    const std::string path = sources.position({file, 0, 0}).path;
    // Definitions from the command line have a name too.
    if (fs::is_regular_file(path)) paths.insert(escapedForMake(path));
  }
  std::string text = escapedForMake(target) + ":";
  for (const std::string& path : paths) text += " \\\n  " + path;
  return text + '\n';
}

}  // namespace

void writeBuildInputs(const std::vector<std::unique_ptr<ir::Module>>& modules, const Sources& sources,
                      const Options& options) {
  const std::string name = options.name.empty() ? modules.front()->name : options.name;
  if (name.empty() ||
      std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < ' ' || c == '/' || c == '"'; }))
    throw Failure("'" + name + "' cannot name generated files; choose another with --name");
  const fs::path folder = options.output;
  makeFolder(options.library ? folder / "include" : folder);
  if (options.library) {
    for (const auto& [path, text] : generateLibrary(name, modules, sources)) writeFile(folder / path, text);
  } else {
    writeSources({name, generate(*modules.front(), sources)}, folder);
  }
  writeFile(folder / (name + ".d"), dependencies(folder / (name + ".cpp"), sources));
}

}  // namespace fal
