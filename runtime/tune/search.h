// The search for the values that make a job fastest on a device.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/tune/parameter.h"
#include "runtime/tune/tuning.h"

namespace fal::rt {

struct TuningSearch {
  std::string title;
  std::vector<TunedParameter> parameters;
  /// Times the job under the device's tuning as it stands. It throws, or gives infinity, if the device cannot
  /// run it so.
  std::function<double()> seconds;
};

struct SearchResult {
  double defaultSeconds = 0;
  double tunedSeconds = 0;
};

/// Tries the choices of one parameter at a time, and leaves the best in `tuning`.
SearchResult search(const TuningSearch& job, Tuning& tuning);

}  // namespace fal::rt
