// The command line of `falc`.
#pragma once

#include <string>
#include <vector>

#include "compiler/sema/front_end.h"

namespace fal {

enum class Command { Run, Build, Emit, Check, Explain, Devices };

struct Options {
  Command command = Command::Check;
  std::string program;
  SourceOptions source;
  bool optimise = true;
  bool dumpIr = false;
  /// The executable of `build`, or the folder of `emit`.
  std::string output;
  /// What follows the program's name in `run`.
  std::vector<std::string> programArguments;
};

/// Ends the process after `--help`, `--version` or a mistake that LLVM reports. Throws Failure for others.
Options parseOptions(int argc, char** argv);

}  // namespace fal
