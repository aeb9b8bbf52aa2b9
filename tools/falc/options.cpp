#include "tools/falc/options.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/raw_ostream.h>

#include <optional>
#include <string_view>
#include <utility>

#include "falc_configuration.h"
#include "tools/falc/examples.h"
#include "tools/falc/failure.h"

namespace fal {
namespace {

namespace cl = llvm::cl;

cl::SubCommand run("run", "Build a program, or take it from the cache, and run it");
cl::SubCommand build("build", "Build an executable that needs neither falc nor its sources");
cl::SubCommand emit("emit", "Write the host C++, the OpenCL C and a CMakeLists.txt");
cl::SubCommand generate("generate", "Write the sources of a program or a C++ library, for a build system");
cl::SubCommand check("check", "Report a program's errors and warnings");
cl::SubCommand explain("explain", "Say what each loop reads and writes, and which schedule it gets");
cl::SubCommand devices("devices", "List the OpenCL devices, numbered as --device takes them");
cl::SubCommand graph("graph", "Describe, convert, generate or partition a graph file");
cl::SubCommand tune("tune", "Measure a device, and save the parameters that suit it");

const std::pair<cl::SubCommand*, Command> commands[] = {
    {&run, Command::Run},          {&build, Command::Build},     {&emit, Command::Emit},
    {&check, Command::Check},      {&explain, Command::Explain}, {&devices, Command::HandedOver},
    {&graph, Command::HandedOver}, {&tune, Command::HandedOver}, {&generate, Command::Generate}};

cl::OptionCategory category("Compiler options");

/// A modifier that gives an option to every command that reads a program.
struct ForPrograms {
  void apply(cl::Option& option) const {
    option.addCategory(category);
    for (const auto& [subcommand, command] : commands)
      if (command != Command::HandedOver) option.addSubCommand(*subcommand);
  }
};

cl::opt<std::string> program(cl::Positional, cl::desc("PROGRAM.fal"), ForPrograms());
// Declared for the help alone: LLVM never sees these words.
cl::list<std::string> programArguments(cl::Positional, cl::desc("[arguments of the program]"), cl::sub(run),
                                       cl::cat(category));
cl::list<std::string> defines("D", cl::Prefix, cl::value_desc("NAME=value"),
                              cl::desc("Define a macro, overriding the program's #define"), ForPrograms());
cl::list<std::string> importFolders("I", cl::Prefix, cl::value_desc("DIR"),
                                    cl::desc("Look for imports in DIR"), ForPrograms());
cl::opt<bool> plain("O0", cl::ZeroOrMore, cl::desc("The plain translation, with no schedule inferred"),
                    ForPrograms());
cl::opt<bool> dumpIr("dump-ir", cl::ZeroOrMore, cl::desc("Print the IR on stderr after each pass"),
                     ForPrograms());
cl::opt<std::string> output("o", cl::value_desc("PATH"), cl::desc("The executable, or the folder, to write"),
                            cl::sub(build), cl::sub(emit), cl::sub(generate), cl::cat(category));
cl::opt<std::string> stem("name", cl::value_desc("NAME"),
                          cl::desc("Of the files and of a library's namespace; default: the program's"),
                          cl::sub(generate), cl::cat(category));
cl::opt<bool> library("library", cl::ZeroOrMore, cl::desc("Make the file's functions callable from C++"),
                      cl::sub(generate), cl::cat(category));
cl::list<std::string> exports("export", cl::value_desc("FUNCTION"),
                              cl::desc("Put only the functions so named into the library"), cl::sub(generate),
                              cl::cat(category));
cl::opt<bool> mpi("mpi", cl::ZeroOrMore, cl::desc("Link MPI, for a start by mpirun or srun"), cl::sub(build),
                  cl::sub(emit), cl::cat(category));
cl::opt<std::string> ranks("ranks", cl::ZeroOrMore, cl::value_desc("N"),
                           cl::desc("Start N ranks under mpirun; it may follow the program"), cl::sub(run),
                           cl::cat(category));
cl::opt<std::string> schedule("schedule", cl::value_desc("cpu|gpu|fpga"),
                              cl::desc("With fpga, also write the kernels for offline compilation"),
                              cl::sub(emit), cl::cat(category));

/// LLVM's library registers options of its own. Hiding them is not enough: its help shows some regardless.
void removeForeignOptions() {
  // falc's options all belong to commands, so none of them is at the top level.
  std::vector<cl::Option*> foreign;
  for (auto& entry : cl::getRegisteredOptions()) {
    if (entry.first() == "help")
      entry.second->setDescription("Print this text");
    else if (entry.first() != "version")
      foreign.push_back(entry.second);
  }
  for (cl::Option* option : foreign) option->removeArgument();
}

/// How many words are falc's own. LLVM would expand `@file` and drop `--` among the program's.
int ownWords(int argc, char** argv) {
  if (argv[1] != run.getName()) return argc;
  for (int i = 2; i < argc; ++i) {
    const std::string_view word = argv[i];
    if (word == "-D" || word == "-I" || word == "--ranks")
      ++i;
    else if (word.substr(0, 1) != "-")
      return i + 1;
  }
  return argc;
}

/// Takes `--ranks N` out of the program's arguments, and gives N, or else what came before the program.
std::optional<std::string> takeRanks(std::vector<std::string>& words) {
  std::optional<std::string> count;
  if (ranks.getNumOccurrences() > 0) count = ranks;
  for (auto word = words.begin(); word != words.end() && *word != "--";) {
    if (*word == "--ranks") {
      word = words.erase(word);
      count = word != words.end() ? *word : "";
    } else if (llvm::StringRef(*word).startswith("--ranks=")) {
      count = word->substr(word->find('=') + 1);
    } else {
      ++word;
      continue;
    }
    if (word != words.end()) word = words.erase(word);
  }
  return count;
}

const Command* findCommand(const char* name) {
  for (const auto& [subcommand, command] : commands)
    if (subcommand->getName() == name) return &command;
  return nullptr;
}

}  // namespace

Options parseOptions(int argc, char** argv) {
  const std::string advice = "; 'falc --help' lists the commands";
  if (argc < 2) throw Failure("no command given" + advice);
  const std::string name = argv[1];
  const Command* command = findCommand(argv[1]);
  if (!command && name != "--help" && name != "-h" && name != "--version")
    throw Failure("'" + name + "' is not a command" + advice);

  Options options;
  if (command && *command == Command::HandedOver) {
    options.command = *command;
    options.program = name;
    options.programArguments.assign(argv + 2, argv + argc);
    return options;
  }

  removeForeignOptions();
  cl::SetVersionPrinter([](llvm::raw_ostream& out) { out << "falc " << configured::version << '\n'; });
  const cl::extrahelp examples(examplesOf(command != nullptr ? name : ""));
  const int own = ownWords(argc, argv);
  cl::ParseCommandLineOptions(own, argv, "compiles Fal graph programs to OpenCL\n");

  options.command = *command;  // Without one, LLVM has printed the help or the version and left.
  options.program = program;
  options.source = {{defines.begin(), defines.end()}, {importFolders.begin(), importFolders.end()}};
  options.optimise = !plain;
  options.dumpIr = dumpIr;
  options.output = output;
  options.forFpga = schedule == "fpga";
  options.mpi = mpi;
  options.name = stem;
  options.library = library;
  options.exports.assign(exports.begin(), exports.end());
  options.programArguments.assign(argv + own, argv + argc);
  if (program.empty()) throw Failure("'falc " + name + "' needs a .fal file");
  if (build && output.empty()) throw Failure("'falc build' needs -o and the executable to write");
  if ((emit || generate) && output.empty())
    throw Failure("'falc " + name + "' needs -o and the folder to write");
  if (!schedule.empty() && schedule != "cpu" && schedule != "gpu" && schedule != "fpga")
    throw Failure("--schedule takes cpu, gpu or fpga, not '" + schedule + "'");
  if (!exports.empty() && !library) throw Failure("--export goes with --library");
  return options;
}

void readRanks(Options& options, bool programHasThem) {
  std::vector<std::string> none;
  const std::optional<std::string> count = takeRanks(programHasThem ? none : options.programArguments);
  if (!count) return;
  if (llvm::StringRef(*count).getAsInteger(10, options.ranks) || options.ranks < 1)
    throw Failure("--ranks takes a whole number from 1 up, not '" + *count + "'");
  options.mpi = true;
}

}  // namespace fal
