// Everything that one run of a program holds, across its repeats.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "runtime/driver/driver.h"
#include "runtime/io/read/read_graph.h"
#include "runtime/program/context.h"

namespace fal::rt {

class Checkpoints;
class Embedding;

/// What the user is told of a failure.
std::string messageOf(const std::exception& error);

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
  /// Makes `driver` the one for these kernels. A program has one text of them, and a library one for each
  /// function.
  void useKernels(const char* kernels, const Site* sites);
  std::shared_ptr<GraphData> load(const std::string& path, ScalarType weights, bool ratings = false);
  std::shared_ptr<GraphData> load(const std::string& path, const ReadOptions& options);
  /// Loads a parameter's graph once for all repeats.
  std::shared_ptr<GraphData> loadArgument(int parameter, ScalarType weights, bool ratings);
  /// Says that the run depends on a file, or with `-` on standard input.
  void noteInput(const std::string& path);
  /// Closes what the program left open. Throws Error if what it wrote there is lost.
  void closeFiles();
  /// The same after a failure, without a look at the outcome or at other ranks.
  void abandonFiles();

  const Program& program;
  const CommandLine commandLine;
  Stats stats;
  /// Null unless there is a profile, a trace or a progress line.
  std::unique_ptr<Monitor> monitor;
  Transport* const transport;
  Output output;
  /// Only the last repeat prints.
  bool lastRepeat = true;
  /// The address below which a recursive function stops.
  uintptr_t stackLimit;
  std::optional<Partitions> partitions;
  std::map<const char*, Driver> drivers;
  Driver* driver = nullptr;
  /// In a library: the session's owner, and who gets the text for the standard streams, if anybody does.
  Embedding* embedding = nullptr;
  std::function<void(std::string_view)> onPrint;
  /// What dense algebra keeps between its calls; see stdlib/dense/team/team.h.
  std::shared_ptr<void> dense;
  std::map<int, std::shared_ptr<GraphData>> loadedArguments;
  /// With their paths.
  std::map<FILE*, std::string> openFiles;
  bool readsStandardInput = false;
  /// Null without --checkpoint.
  std::unique_ptr<Checkpoints> checkpoints;
  /// Lets the program's clock go on after a restart.
  double clockOffset = 0;
};

}  // namespace fal::rt
