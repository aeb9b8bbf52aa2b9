#include "tools/falc/host_compiler.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>

#include <fstream>
#include <set>
#include <stdexcept>
#include <vector>

#include "falc_configuration.h"
#include "tools/falc/failure.h"
#include "tools/falc/files.h"

namespace fal {

namespace fs = std::filesystem;

namespace {

std::vector<std::string> compilerCommand(const Installation& installation, const fs::path& source,
                                         const fs::path& executable) {
  std::vector<std::string> words = {configured::compiler, "-pipe"};
  const auto addList = [&](llvm::StringRef list) {
    for (const llvm::StringRef word : llvm::split(list, ';'))
      if (!word.empty()) words.push_back(word.str());
  };
  addList(configured::hostFlags);
  if (fs::exists(installation.prelude)) words.insert(words.end(), {"-include", installation.prelude});
  words.insert(words.end(), {"-I", installation.includeFolder, source, "-o", executable});
  if (!installation.mpiLibrary.empty()) {
    words.push_back(installation.mpiLibrary);
    addList(configured::mpiLibraries);
  }
  words.push_back(installation.runtimeLibrary);
  addList(configured::linkerFlags);
  addList(configured::hostLibraries);
  return words;
}

std::string firstLines(const fs::path& path) {
  constexpr int most = 30;
  std::ifstream file(path);
  std::string text, line;
  for (int i = 0; i < most && std::getline(file, line); ++i) text += "\n  " + line;
  return text;
}

void runCompiler(const std::vector<std::string>& command, const std::string& log) {
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  std::string why;
  bool notStarted = false;
  // Standard input may hold the program's graph, and standard output is for its results.
  const int status = llvm::sys::ExecuteAndWait(
      words[0], words, {}, {llvm::StringRef(), llvm::StringRef(log), llvm::StringRef(log)}, 0, 0, &why,
      &notStarted);
  if (notStarted) throw Failure("cannot start the C++ compiler " + command[0] + ": " + why);
  constexpr uintmax_t roomToLink = 16 << 20;
  if (const fs::path folder = fs::path(log).parent_path();
      status != 0 && fs::space(folder).available < roomToLink)
    throw Failure("cannot build the program: the disk of " + folder.parent_path().string() + " is full");
  if (status != 0)
    throw std::logic_error("the C++ compiler failed on the generated code: " + why + firstLines(log));
}

void requireRuntime(const Installation& installation) {
  for (const fs::path& part : {installation.runtimeLibrary, installation.includeFolder / "runtime/runtime.h"})
    if (!fs::exists(part)) throw Failure(part.string() + " is missing; build or install falc again");
}

}  // namespace

void buildExecutable(const Project& project, const Installation& installation, const fs::path& executable) {
  requireRuntime(installation);
  // Beside the result, since a rename is atomic only within one file system.
  const ScratchFolder scratch(fs::absolute(executable).parent_path());
  const fs::path linked = scratch.path() / "executable";
  runCompiler(compilerCommand(installation, writeSources(project, scratch.path()), linked),
              scratch.path() / "log");
  std::error_code problem;
  fs::rename(linked, executable, problem);
  if (problem) throw Failure("cannot write " + executable.string() + ": " + problem.message());
}

std::string toolchainIdentity(const Installation& installation) {
  requireRuntime(installation);
  std::set<fs::path> files = {configured::compiler, installation.runtimeLibrary, installation.mpiLibrary,
                              installation.prelude.string() + ".gch"};
  for (const auto& entry : fs::recursive_directory_iterator(installation.includeFolder / "runtime"))
    if (entry.path().extension() == ".h") files.insert(entry.path());

  std::string identity = llvm::join(compilerCommand(installation, {}, {}), "\n");
  for (const fs::path& file : files) {
    std::error_code absent;  // A missing file has a size and a time of its own.
    identity += fmt::format("\n{} {} {}", file.string(), fs::file_size(file, absent),
                            fs::last_write_time(file, absent).time_since_epoch().count());
  }
  return identity;
}

}  // namespace fal
