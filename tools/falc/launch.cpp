#include "tools/falc/launch.h"

#include <llvm/ADT/StringRef.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "falc_configuration.h"
#include "tools/falc/failure.h"

namespace fal {

namespace fs = std::filesystem;

namespace {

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

}  // namespace

void become(const fs::path& executable, std::string name, std::vector<std::string> arguments) {
  std::vector<char*> words = {name.data()};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  execv(executable.c_str(), words.data());
  throw Failure("cannot start " + executable.string() + ": " + std::strerror(errno));
}

void becomeRanks(const fs::path& executable, int ranks, const std::vector<std::string>& arguments) {
  // To mpirun, a lone colon would begin another program.
  if (std::count(arguments.begin(), arguments.end(), ":") != 0)
    throw Failure("mpirun cannot pass on the argument ':'; write it as --option=:");
  // Ranks share out the cores themselves. Only Open MPI's own variables reach other hosts unasked.
  std::vector<std::string> words = {"--allow-run-as-root", "--oversubscribe", "--quiet", "--bind-to", "none"};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const llvm::StringRef setting = llvm::StringRef(*variable).split('=').first;
    if (setting.startswith("POCL_") || setting.startswith("OCL_") || setting.startswith("FALC_"))
      words.insert(words.end(), {"-x", setting.str()});
  }
  words.insert(words.end(), {"-n", std::to_string(ranks), executable});
  words.insert(words.end(), arguments.begin(), arguments.end());
  const auto asksToSave = [](llvm::StringRef word) { return word.split('=').first == "--checkpoint"; };
  if (std::any_of(arguments.begin(), arguments.end(), asksToSave)) superviseRanks(words);
  become(configured::mpiLauncher, configured::mpiLauncher, words);
}

}  // namespace fal
