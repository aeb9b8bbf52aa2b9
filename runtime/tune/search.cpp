#include "runtime/tune/search.h"

#include <algorithm>
#include <limits>

#include "runtime/base/error.h"

namespace fal::rt {
namespace {

/// A choice must win by more than noise would.
constexpr double clearGain = 0.97;

double attempt(const TuningSearch& job) {
  try {
    return job.seconds();
  } catch (const Error&) {
    return std::numeric_limits<double>::infinity();
  } catch (const cl::Error&) {
    return std::numeric_limits<double>::infinity();
  }
}

}  // namespace

SearchResult search(const TuningSearch& job, Tuning& tuning) {
  for (const TunedParameter& parameter : job.parameters)
    tuning.set(parameter.name, parameter.choices.front());
  // If the defaults fail, the user must hear why.
  const double first = job.seconds();
  const double untuned = std::min(first, job.seconds());
  double best = untuned;
  for (const TunedParameter& parameter : job.parameters) {
    int64_t chosen = parameter.choices.front();
    for (const int64_t choice : parameter.choices) {
      if (choice == parameter.choices.front()) continue;
      tuning.set(parameter.name, choice);
      double seconds = attempt(job);
      if (seconds < clearGain * best) seconds = std::max(seconds, attempt(job));
      if (seconds >= clearGain * best) continue;
      best = seconds;
      chosen = choice;
    }
    tuning.set(parameter.name, chosen);
  }
  return {untuned, best};
}

}  // namespace fal::rt
