// The `falc` command.
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <iostream>

#include "compiler/pipeline.h"
#include "tools/falc/cache.h"
#include "tools/falc/failure.h"
#include "tools/falc/host_compiler.h"
#include "tools/falc/options.h"
#include "tools/falc/translation.h"

namespace fal {
namespace {

namespace fs = std::filesystem;

constexpr int userError = 1;
constexpr int internalError = 70;

/// Replaces this process, so that the streams, the signals and the exit status are the executable's own.
[[noreturn]] void become(const fs::path& executable, std::string name, std::vector<std::string> arguments) {
  std::vector<char*> words = {name.data()};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  execv(executable.c_str(), words.data());
  throw Failure("cannot start " + executable.string() + ": " + std::strerror(errno));
}

void checkExecutablePath(const Options& options) {
  std::error_code absent;
  if (fs::equivalent(options.output, options.program, absent))
    throw Failure("the executable would overwrite the program " + options.program);
  if (fs::exists(options.output) && !fs::is_regular_file(options.output))
    throw Failure("cannot write " + options.output + ": it is not a regular file");
}

int perform(const Options& options, const Installation& installation) {
  // An OpenCL driver may load an LLVM of its own, which would clash with the one in this process.
  if (options.command == Command::HandedOver)
    become(installation.programFolder / ("falc-" + options.program), "falc", options.programArguments);

  Sources sources;
  const std::unique_ptr<ir::Module> module = translate(sources, options, installation);
  if (!module) return userError;

  const std::string name = fs::path(options.program).stem();
  const auto project = [&] { return Project{name, generate(*module, sources)}; };
  switch (options.command) {
    case Command::Run: become(cachedExecutable(project(), installation), name, options.programArguments);
    case Command::Build:
      checkExecutablePath(options);
      buildExecutable(project(), installation, options.output);
      break;
    case Command::Emit: emitProject(project(), installation, options.output, options.schedule); break;
    case Command::Explain:
      if (!(std::cout << explain(*module, sources) << std::flush))
        throw Failure("cannot write to standard output");
      break;
    case Command::Check:
    case Command::HandedOver: break;
  }
  return 0;
}

int report(const std::exception& error) {
  std::cerr << "falc: error: " << error.what() << '\n';
  return userError;
}

}  // namespace
}  // namespace fal

int main(int argc, char** argv) {
  try {
    const fal::Options options = fal::parseOptions(argc, argv);
    return fal::perform(options, fal::findInstallation(argv[0]));
  } catch (const fal::Failure& failure) {
    return fal::report(failure);
  } catch (const std::filesystem::filesystem_error& failure) {
    return fal::report(failure);
  } catch (const std::exception& error) {
    std::cerr << "falc: internal error: " << error.what()
              << "\nThis is a bug in falc, not in your program. Please report it; -O0 may get round it.\n";
    return fal::internalError;
  }
}
