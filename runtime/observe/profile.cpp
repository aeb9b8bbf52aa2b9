#include "runtime/observe/profile.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/observe/json_of_ranks.h"

namespace fal::rt {

// NOLINTNEXTLINE(readability-identifier-naming): the library looks for these names
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile::Cost, seconds, rounds, edges, edgesUnknown, bytes)

namespace {

using Costs = std::map<std::string, Profile::Cost>;

std::string countOrDash(int64_t count) { return count > 0 ? std::to_string(count) : "-"; }

/// Adds the rows that no line stands for, so that the seconds add up to the run's.
Costs completed(Costs costs, const Stats& stats, double seconds) {
  costs["(loading)"].seconds = stats.loadSeconds;
  costs["(building kernels)"].seconds = stats.buildSeconds;
  costs["(laying out graphs)"].seconds = stats.prepareSeconds;
  costs["(writing results)"].seconds = stats.outputSeconds;
  for (const auto& [line, cost] : costs) seconds -= cost.seconds;
  costs["(other host code)"].seconds = std::max(seconds, 0.0);
  return costs;
}

}  // namespace

std::string Profile::table(const Stats& stats, double seconds, Transport& transport) const {
  Costs all;
  for (const nlohmann::json& rank : jsonOfRanks(completed(costs_, stats, seconds), transport)) {
    for (const auto& [line, cost] : rank.get<Costs>()) {
      Cost& total = all[line];
      total.seconds += cost.seconds / transport.size();
      total.rounds = std::max(total.rounds, cost.rounds);
      total.edges += cost.edges;
      total.edgesUnknown |= cost.edgesUnknown;
      total.bytes += cost.bytes;
    }
  }
  if (all.empty()) return "";
  std::vector<std::pair<std::string, Cost>> rows(all.begin(), all.end());
  std::stable_sort(rows.begin(), rows.end(),
                   [](const auto& a, const auto& b) { return a.second.seconds > b.second.seconds; });
  constexpr std::string_view layout = "{:>10} {:>6} {:>8} {:>16} {:>12}  {}\n";
  std::string text =
      fmt::format(layout, "seconds", "share", "rounds", "edges (estimate)", "bytes sent", "line");
  for (const auto& [line, cost] : rows)
    text += fmt::format(layout, fmt::format("{:.6f}", cost.seconds),
                        fmt::format("{:.1f}%", 100 * cost.seconds / seconds), countOrDash(cost.rounds),
                        cost.edgesUnknown ? "?" : countOrDash(cost.edges), countOrDash(cost.bytes), line);
  return text;
}

}  // namespace fal::rt
