// The command line of `falc`.
#pragma once

#include <string>
#include <vector>

#include "compiler/source/source_options.h"

namespace fal {

enum class Command { Run, Build, Emit, Generate, Check, Explain, HandedOver };

struct Options {
  Command command = Command::Check;
  /// The .fal file, or the name of a command that another program does.
  std::string program;
  SourceOptions source;
  bool optimise = true;
  bool dumpIr = false;
  bool mpi = false;
  /// Of `run`; 0 for no MPI.
  int ranks = 0;
  /// Of `emit`. The other schedules build their kernels from source, and need no more files.
  bool forFpga = false;
  /// Of `generate`: the stem of the files, whether they are a library, and its functions if not all.
  std::string name;
  bool library = false;
  std::vector<std::string> exports;
  /// The executable of `build`, or the folder of `emit` and `generate`.
  std::string output;
  /// What follows the program's name in `run`, or a command that is handed over.
  std::vector<std::string> programArguments;
};

/// Ends the process after `--help`, `--version` or a mistake that LLVM reports. Throws Failure for others.
Options parseOptions(int argc, char** argv);
/// Finds `--ranks`. After the program's name it is falc's, unless the program has a parameter of that name.
void readRanks(Options& options, bool programHasThem);

}  // namespace fal
