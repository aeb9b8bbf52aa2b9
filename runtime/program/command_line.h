// The command line of a generated program.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/base/scalar_type.h"
#include "runtime/device/device_options.h"
#include "runtime/partition/partition_options.h"

namespace fal::rt {

/// A parameter of a typed `main`.
struct Parameter {
  enum class Kind { File, Scalar, Text };

  const char* name;
  Kind kind;
  /// Of a Scalar. A Bool is a switch, and a Point stays text until its graph is read.
  ScalarType type;
  const char* help;
  /// The default as `--help` shows it; null if the parameter is required.
  const char* fallback;
};

/// `max_depth` is `--max-depth`. Leading underscores stay, since a third dash is no option.
std::string optionName(const Parameter& parameter);

struct Interface {
  const char* name;
  const char* help;
  bool typedMain;
  std::vector<Parameter> parameters;
};

constexpr int mostThreads = 4096;

/// The options that every generated program has.
struct RunOptions {
  std::string device;
  DeviceOptions devices;
  PartitionOptions partitions;
  /// In bytes; 0 for the transport's own.
  size_t largestMessage = 0;
  bool undirected = false;
  bool simple = false;
  std::string format;
  std::string columns;
  std::string output;
  std::string checkpoint;
  double checkpointSeconds = 300;
  int stopAfterSaves = 0;
  std::string stats;
  bool profile = false;
  std::string trace;
  /// No option: it follows from where standard error goes.
  bool progress = false;
  int repeat = 1;
};

/// Bools and signed integers are int64_t, unsigned ones uint64_t; each is in its parameter's range.
using Argument = std::variant<std::monostate, int64_t, uint64_t, double, std::string>;

struct CommandLine {
  RunOptions options;
  /// One for each parameter of a typed `main`; monostate where it was left out.
  std::vector<Argument> arguments;
  /// `argv` for a classic `main`, less the options above.
  std::vector<std::string> words;
};

/// Gives nothing if it printed the help. Throws Error for a bad command line.
std::optional<CommandLine> parseCommandLine(const Interface& interface, int argc, char** argv);

}  // namespace fal::rt
