// Turns what a run does into its profile, its trace and its progress line.
#pragma once

#include <optional>

#include "runtime/io/streams/destination.h"
#include "runtime/observe/observer.h"
#include "runtime/observe/profile.h"
#include "runtime/observe/progress.h"
#include "runtime/observe/source_line.h"
#include "runtime/observe/trace.h"

namespace fal::rt {

class Monitor final : public Observer {
 public:
  struct Wishes {
    bool profile = false;
    /// The file; empty for none.
    std::string trace;
    bool progress = false;

    bool any() const { return profile || !trace.empty() || progress; }
  };

  /// A collective if there is to be a trace.
  Monitor(const Wishes& wishes, const SourceLine* lines, const Stats& stats, Transport& transport);

  /// The one that the run is to use.
  Transport& transport() const { return trace_ ? trace_->transport() : transport_; }

  // What the host is busy with, until `end`. One that begins within another is part of that.
  void beginLoading(const std::string& path);
  void beginLine(const char* text);
  void beginRegion(const char* kernel, const std::function<int64_t(int)>& edgesOfBinding);
  void end();

  /// Comes before any text for the standard streams.
  void makeWay(bool endsLine = true);
  /// Prints the profile and writes the trace. A collective.
  void report();

  bool watchesStages() const override { return profile_ || trace_; }
  void launching(const fal_control& control) override;
  void launched(const fal_control& control) override;
  void transferred(bool toDevice, size_t bytes, double start) override;

 private:
  struct Launch {
    double start;
    int64_t roundsBefore;
  };
  struct Loop {
    const SourceLine* line;
    int64_t edgesOfGraph;
  };

  bool begin(std::string name, const char* category);
  /// Gives this line the time and the bytes since the last call, less the time that has rows of its own.
  void charge(const std::string& line);
  void countEdges(const Loop& loop, const fal_control& control);
  const Loop& loopAt(const fal_control& control) const;
  std::string status();

  const SourceLine* lines_;
  const Stats& stats_;
  Transport& transport_;
  const double start_ = wallSeconds();
  std::optional<Profile> profile_;
  std::optional<Trace> trace_;
  std::optional<Destination> traceFile_;

  int depth_ = 0;
  Trace::Event activity_ = {};
  std::map<int, Loop> loops_;
  double chargedSeconds_ = 0;
  int64_t chargedBytes_ = 0;

  std::mutex mutex_;
  std::map<const fal_control*, Launch> launches_;
  /// The line that is charged while no kernel runs.
  std::string between_;
  std::map<std::thread::id, size_t> copiers_;
  /// The partition whose rounds are counted.
  int counted_ = -1;
  int64_t rounds_ = 0;
  int64_t active_ = 0;
  int stage_ = 0;

  /// Last, since its thread reads the rest.
  std::optional<Progress> progress_;
};

}  // namespace fal::rt
