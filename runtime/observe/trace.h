// The timeline of --trace, in the Trace Event Format that Perfetto reads.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/comm/transport.h"

namespace fal::rt {

class Trace {
 public:
  struct Event {
    /// Events of one track nest, or else do not overlap.
    std::string track;
    const char* category;
    std::string name;
    double start;
    /// -1 where it makes no sense.
    int64_t bytes = -1;
  };

  /// A collective, since the ranks' times count from here.
  explicit Trace(Transport& transport);

  /// The event ends now. Any thread may call this.
  void add(Event event);
  /// The same transport, but its waits are events.
  Transport& transport() const { return *traced_; }
  /// A collective, which gives the file's text on rank 0.
  std::string json() const;

 private:
  Transport& transport_;
  std::unique_ptr<Transport> traced_;
  double origin_ = 0;
  std::mutex mutex_;
  /// With their ends.
  std::vector<std::pair<Event, double>> events_;
  int64_t dropped_ = 0;
};

}  // namespace fal::rt
