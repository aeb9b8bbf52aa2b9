// The command line of `falc`.
#pragma once

#include <string>
#include <vector>

#include "compiler/sema/front_end.h"

namespace fal {

enum class Command { Run, Build, Emit, Check, Explain, HandedOver };

struct Options {
  Command command = Command::Check;
  /// The .fal file, or the name of a command that another program does.
  std::string program;
  SourceOptions source;
  bool optimise = true;
  bool dumpIr = false;
  /// Of `emit`; empty for all that build from source.
  std::string schedule;
  /// The executable of `build`, or the folder of `emit`.
  std::string output;
  /// What follows the program's name in `run`, or a command that is handed over.
  std::vector<std::string> programArguments;
};

/// Ends the process after `--help`, `--version` or a mistake that LLVM reports. Throws Failure for others.
Options parseOptions(int argc, char** argv);

}  // namespace fal
