// The `falc` command.
#include <llvm/ADT/StringRef.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <iostream>

#include "compiler/pipeline.h"
#include "falc_configuration.h"
#include "tools/falc/build_inputs.h"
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

/// On SIGTERM, mpirun kills its ranks within a second, but it passes SIGUSR2 on, which also has them save and
/// stop.
[[noreturn]] void superviseRanks(const std::vector<std::string>& arguments) {
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int signal : {SIGTERM, SIGUSR2, SIGINT, SIGCHLD}) sigaddset(&awaited, signal);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const pid_t child = fork();
  if (child < 0) throw Failure(std::string("cannot start mpirun: ") + std::strerror(errno));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    become(configured::mpiLauncher, configured::mpiLauncher, arguments);
  }
  int status = 0;
  for (int signal = 0; sigwait(&awaited, &signal) != 0 || waitpid(child, &status, WNOHANG) == 0;)
    if (signal != SIGCHLD) kill(child, signal == SIGINT ? SIGINT : SIGUSR2);
  std::exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

void checkExecutablePath(const Options& options) {
  std::error_code absent;
  if (fs::equivalent(options.output, options.program, absent))
    throw Failure("the executable would overwrite the program " + options.program);
  if (fs::exists(options.output) && !fs::is_regular_file(options.output))
    throw Failure("cannot write " + options.output + ": it is not a regular file");
}

[[noreturn]] void run(const fs::path& executable, const std::string& name, const Options& options) {
  if (options.ranks == 0) become(executable, name, options.programArguments);
  // Ranks share out the cores themselves. Only Open MPI's own variables reach other hosts unasked.
  std::vector<std::string> words = {
      "--allow-run-as-root",        "--oversubscribe", "--quiet", "--bind-to", "none", "-n",
      std::to_string(options.ranks)};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const llvm::StringRef setting = llvm::StringRef(*variable).split('=').first;
    if (setting.startswith("POCL_") || setting.startswith("OCL_") || setting.startswith("FALC_"))
      words.insert(words.end(), {"-x", setting.str()});
  }
  words.push_back(executable);
  // To mpirun, a lone colon would begin another program.
  if (std::count(options.programArguments.begin(), options.programArguments.end(), ":") != 0)
    throw Failure("mpirun cannot pass on the argument ':'; write it as --option=:");
  words.insert(words.end(), options.programArguments.begin(), options.programArguments.end());
  const auto asksToSave = [](llvm::StringRef word) { return word.split('=').first == "--checkpoint"; };
  if (std::any_of(words.begin(), words.end(), asksToSave)) superviseRanks(words);
  become(configured::mpiLauncher, configured::mpiLauncher, words);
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
    case Command::Run: run(cachedExecutable(project(), installation), name, options);
    case Command::Build:
      checkExecutablePath(options);
      buildExecutable(project(), installation, options.output);
      break;
    case Command::Emit: emitProject(project(), installation, options.output, options.schedule); break;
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
