// What a generated program asks of the runtime.
#pragma once

#include <cstdio>
#include <functional>
#include <string>

#include "runtime/base/stopwatch.h"
#include "runtime/checkpoint/saved.h"
#include "runtime/comm/transport.h"
#include "runtime/driver/region.h"
#include "runtime/io/write/output.h"
#include "runtime/observe/source_line.h"
#include "runtime/program/command_line.h"

namespace fal::rt {

class Graph;
class Monitor;
struct Session;

/// Where `scan` puts one value: a scalar of `type`, or a std::string if that is None.
struct ScanTarget {
  ScalarType type;
  void* place;
};

class Context {
 public:
  explicit Context(Session& session) : session_(session) {}
  Session& session() { return session_; }

  /// Runs a region from the save point `from`, and gives the one at which it stopped. 0 stands for none.
  int run(const char* kernel, void* state, size_t stateBytes, const std::vector<ExchangePlan>& exchanges,
          std::initializer_list<Binding> bindings, int from = 0);

  // Checkpoints; see checkpoint/checkpoints.h. The last two are collectives.
  int resumeAt() const;
  bool checkpointDue();
  void passSavePoint(int savePoint, std::initializer_list<Saved> live);

  void runSections(const std::vector<std::function<void()>>& sections);

  // The parameters of a typed `main`, by number.
  bool given(int parameter) const;
  template <class T>
  T argument(int parameter) const {
    const Argument& value = argumentAt(parameter);
    if (const auto* whole = std::get_if<int64_t>(&value)) return static_cast<T>(*whole);
    if (const auto* natural = std::get_if<uint64_t>(&value)) return static_cast<T>(*natural);
    return static_cast<T>(std::get<double>(value));
  }
  const std::string& textArgument(int parameter) const {
    return std::get<std::string>(argumentAt(parameter));
  }
  int pointArgument(int parameter, const Graph& graph) const;
  FILE* fileArgument(int parameter);

  // `argc` and `argv`.
  int wordCount() const;
  std::string word(long number) const;

  /// `graph` names the table's points; it fails at `site` if one is not in it.
  void output(const Site& site, Table& table, const Graph* graph);
  void output(const Graph& graph);

  // C's input and output, which rank 0 does for all. Each use of a file checks that it is open, and otherwise
  // fails at `site`.
  FILE* open(const std::string& path, const std::string& mode);
  void close(const Site& site, FILE* file);
  void print(const Site& site, FILE* file, const char* format, ...);
  int scan(const Site& site, FILE* file, const char* format, std::initializer_list<ScanTarget> targets);
  static int scan(const Site& site, std::string text, const char* format,
                  std::initializer_list<ScanTarget> targets);
  bool readLine(const Site& site, FILE* file, std::string& line);
  std::string pathOf(FILE* file) const;
  /// Seconds, on a clock that stands still while kernels are built.
  double clock() const;

  /// `error` and `assert`: the site's format takes the remaining arguments.
  [[noreturn]] static void stop(const Site* site, ...);
  /// Called by recursive functions: fails before the stack runs out.
  void checkStack(const Site& site) const;
  /// `exit`.
  [[noreturn]] static void quit(int status);

 private:
  const Argument& argumentAt(int parameter) const;
  void checkOpen(const Site& site, FILE* file) const;
  void checkRead(const Site& site, FILE* file) const;
  void noteRead(FILE* file);

  Session& session_;
};

/// The time from fetching results to having written them. It is true in the repeat that writes them.
class Outputting {
 public:
  explicit Outputting(Context& context);
  explicit operator bool() const { return writes_; }

 private:
  Stopwatch stopwatch_;
  bool writes_;
};

/// Something that the host is busy with while this lives, if the session has a monitor.
class Timed {
 public:
  /// A line of the source.
  Timed(Context& context, const char* line);
  /// `begin` tells the monitor what it is.
  template <class Begin>
  Timed(Monitor* monitor, Begin begin) : monitor_(monitor) {
    if (monitor_ != nullptr) begin();
  }
  ~Timed();
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;

 private:
  Monitor* monitor_;
};

struct Program {
  Interface interface;
  /// OpenCL C; empty if the program has no parallel loop.
  const char* kernels;
  const Site* sites;
  int (*main)(Context&);
  /// The most that one call of a function puts on the stack for its variables.
  size_t frameBytes;
  /// Null only if there are no kernels.
  const SourceLine* lines = nullptr;
  SavePoints savePoints = {};
};

/// The whole of a generated program's `main`. Every failure is one message and status 1. It is the program
/// that names `connectRanks`, so that the order of its libraries decides which one it gets.
int runProgram(const Program& program, int argc, char** argv,
               std::unique_ptr<Transport> (*connect)() = connectRanks);

}  // namespace fal::rt
