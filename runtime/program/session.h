// Everything that one run of a program holds, across its repeats.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "runtime/driver/driver.h"
#include "runtime/program/context.h"

namespace fal::rt {

/// Thrown by `exit`.
struct Quit {
  int status;
};

struct Session {
  Session(const Program& description, CommandLine words, Transport& ranks);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// Whether this is the rank that does input and output.
  bool leads() const { return transport->rank() == 0; }
  /// Opens the devices at the first call, which is a collective.
  Partitions& devices();
  std::shared_ptr<GraphData> load(const std::string& path, ScalarType weights, bool ratings = false);
  /// Loads a parameter's graph once for all repeats.
  std::shared_ptr<GraphData> loadArgument(int parameter, ScalarType weights, bool ratings);
  /// Closes what the program left open. Throws Error if what it wrote there is lost.
  void closeFiles();

  const Program& program;
  const CommandLine commandLine;
  Transport* const transport;
  Stats stats;
  Output output;
  /// Only the last repeat prints.
  bool lastRepeat = true;
  /// The address below which a recursive function stops.
  uintptr_t stackLimit;
  std::optional<Partitions> partitions;
  std::optional<Driver> driver;
  /// What dense algebra keeps between its calls; see stdlib/dense/team.h.
  std::shared_ptr<void> dense;
  std::map<int, std::shared_ptr<GraphData>> loadedArguments;
  /// With their paths.
  std::map<FILE*, std::string> openFiles;
};

}  // namespace fal::rt
