// The table of --profile.
#pragma once

#include <map>
#include <string>

#include "runtime/base/stats.h"
#include "runtime/comm/transport.h"

namespace fal::rt {

class Profile {
 public:
  struct Cost {
    double seconds = 0;
    int64_t rounds = 0;
    int64_t edges = 0;
    bool edgesUnknown = false;
    int64_t bytes = 0;
  };

  Cost& operator[](const std::string& line) { return costs_[line]; }
  /// A collective, which gives the table on rank 0. `seconds` is the whole run's.
  std::string table(const Stats& stats, double seconds, Transport& transport) const;

 private:
  std::map<std::string, Cost> costs_;
};

}  // namespace fal::rt
