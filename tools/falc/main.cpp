// The `falc` command.
#include <algorithm>
#include <iostream>

#include "compiler/pipeline.h"
#include "falc_configuration.h"
#include "tools/falc/build_inputs.h"
#include "tools/falc/cache.h"
#include "tools/falc/failure.h"
#include "tools/falc/host_compiler.h"
#include "tools/falc/launch.h"
#include "tools/falc/options.h"
#include "tools/falc/translation.h"

namespace fal {
namespace {

namespace fs = std::filesystem;

constexpr int userError = 1;
constexpr int internalError = 70;

void checkExecutablePath(const Options& options) {
  std::error_code absent;
  if (fs::equivalent(options.output, options.program, absent))
    throw Failure("the executable would overwrite the program " + options.program);
  if (fs::exists(options.output) && !fs::is_regular_file(options.output))
    throw Failure("cannot write " + options.output + ": it is not a regular file");
}

int perform(Options options, const char* argv0) {
  Installation installation = findInstallation(argv0, false);
  // An OpenCL driver may load an LLVM of its own, which would clash with the one in this process.
  if (options.command == Command::HandedOver)
    become(installation.programFolder / ("falc-" + options.program), "falc", options.programArguments);

  Sources sources;
  const std::vector<std::unique_ptr<ir::Module>> modules = translate(sources, options, installation);
  if (modules.empty()) return userError;
  const ir::Module* module = modules.front().get();

  readRanks(options,
            std::any_of(module->parameters.begin(), module->parameters.end(),
                        [](const ir::Parameter& parameter) { return parameter.var->name == "ranks"; }));
  installation = findInstallation(argv0, options.mpi);
  const std::string name = fs::path(options.program).stem();
  const auto project = [&] { return Project{name, generate(*module, sources)}; };
  switch (options.command) {
    case Command::Run: {
      const fs::path executable = cachedExecutable(project(), installation);
      if (options.ranks > 0) becomeRanks(executable, options.ranks, options.programArguments);
      become(executable, name, options.programArguments);
    }
    case Command::Build:
      checkExecutablePath(options);
      buildExecutable(project(), installation, options.output);
      break;
    case Command::Emit: emitProject(project(), installation, options.output, options.forFpga); break;
    case Command::Generate: writeBuildInputs(modules, sources, options); break;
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
    return fal::perform(fal::parseOptions(argc, argv), argv[0]);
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
