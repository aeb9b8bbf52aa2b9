#include "runtime/driver/driver.h"

#include <fmt/format.h>
#include <omp.h>

#include <cmath>
#include <limits>
#include <utility>

#include "runtime/base/stopwatch.h"
#include "runtime/driver/sections.h"
#include "runtime/storage/graph_data.h"

namespace fal::rt {
namespace {

using Streaming = Lockstep::Streaming;

constexpr int mostPartitionsPerDevice = 4096;
/// With this much, only a hub's neighbours can be too many for a partition. Less is a mistake to report.
constexpr size_t leastUsefulLimit = size_t{1} << 20;

bool canRunOutOfRoom(const Binding& binding) {
  return binding.kind == Binding::Kind::Grows || binding.kind == Binding::Kind::PrivateBags;
}

/// Room costs nothing until it is used, so the first guess is one that most loops never outgrow. Under a
/// limit on memory it does cost, and collections start small.
int64_t firstRoom(const RegionCall& call, Binding::Kind kind, size_t limit) {
  int64_t room = 4096;
  for (const Binding& binding : call.bindings) {
    if (binding.kind != Binding::Kind::Graph) continue;
    const fal_shape shape = binding.graph->shape();
    room = std::max(room,
                    kind == Binding::Kind::Grows ? 4 * int64_t{shape.points} : 2 * int64_t{shape.max_degree});
  }
  return std::clamp<int64_t>(std::min(room, static_cast<int64_t>(limit / 1024)), 1, FAL_MOST_ITEMS);
}

/// Whether every partition holds something whole, which no finer split makes smaller.
bool replicates(const RegionCall& call) {
  return std::any_of(call.bindings.begin(), call.bindings.end(), [](const Binding& binding) {
    return binding.reach != Reach::Neighbours || (binding.store != nullptr && binding.layout < 0) ||
           binding.kind == Binding::Kind::PrivateBags;
  });
}

bool holdsWholeGraph(const RegionCall& call) {
  return std::any_of(call.bindings.begin(), call.bindings.end(),
                     [](const Binding& binding) { return binding.reach == Reach::AllEdges; });
}

[[noreturn]] void refuse(const RegionCall& call, const Placement::Demand& demand) {
  const char* number = call.kernel + std::strcspn(call.kernel, "123456789");
  if (demand.array <= 1)
    throw Error(
        fmt::format("however finely the graph is split, kernel {} needs {} bytes of a device's memory at "
                    "once, but {} are available",
                    number, demand.aloneBytes, demand.limit));
  throw Error(
      fmt::format("however finely the graph is split, an array of kernel {} is {:.2f} times the device's "
                  "largest buffer{}",
                  number, demand.array,
                  replicates(call) ? "; `falc explain` says what its loops need whole, and why" : ""));
}

}  // namespace

void Driver::runSections(const std::vector<std::function<void()>>& sections) {
  const Observer* observer = partitions_.devices().front().observer();
  // A profile's lines could not be told apart.
  const bool inTurn = partitions_.transport().size() > 1 || partitions_.deviceCount() == 1 ||
                      (observer != nullptr && observer->watchesStages());
  if (inTurn) {
    for (const std::function<void()>& section : sections) section();
    return;
  }
  if (!sections_)
    sections_ = std::make_shared<Sections>(partitions_.deviceCount(), [&](int device, std::mutex& turn) {
      auto driver = std::make_unique<Driver>(partitions_, kernels_, sites_, stats_);
      driver->onlyDevice_ = device;
      driver->turn_ = &turn;
      return driver;
    });
  sections_->run(sections);
}

int Driver::run(const RegionCall& call, const Printer& print) {
  if (Driver* own = sections_ ? sections_->driver() : nullptr) return own->run(call, print);
  History& history = history_[call.kernel];
  history.perDevice = std::max(history.perDevice, partitions_.leastPerDevice());
  history.room.resize(call.bindings.size());
  for (size_t i = 0; i < history.room.size(); ++i)
    if (canRunOutOfRoom(call.binding(i)))
      history.room[i] =
          std::max(history.room[i], firstRoom(call, call.binding(i).kind, partitions_.tightestLimit()));
  try {
    while (true) {
      if (const std::optional<int> stoppedAt = attempt(call, history, print)) return *stoppedAt;
      scratch_.clear();
    }
  } catch (...) {
    scratch_.clear();
    throw;
  }
}

/// The worst of any rank. A device may have less memory than it says, which shows only when it is used.
Placement::Demand Driver::demandOf(Placement& placement) {
  Placement::Demand demand = placement.demand();
  while (demand.together <= 1 && demand.array <= 1) {
    try {
      placement.load();
      break;
    } catch (const DeviceFull&) {
      demand = placement.demand();
    }
  }
  for (const Placement::Demand& other : partitions_.transport().gathered(demand)) {
    const double together = std::max(demand.together, other.together);
    const double array = std::max(demand.array, other.array);
    if (other.alone >= demand.alone) demand = other;
    demand.together = together;
    demand.array = array;
  }
  return demand;
}

/// Splits the graphs more finely until everything fits, or else until two partitions at a time do. Where that
/// cannot help, what the loops need whole stays in the host's memory.
std::unique_ptr<Placement> Driver::place(const RegionCall& call, History& history, Streaming& streaming) {
  history.spills |= holdsWholeGraph(call);
  for (double lastExcess = std::numeric_limits<double>::infinity();;) {
    auto placement = std::make_unique<Placement>(call, history.room, partitions_,
                                                 partitions_.deal(history.perDevice, onlyDevice_), scratch_);
    if (history.spills)
      stats_.leftOnHostBytes =
          std::max(stats_.leftOnHostBytes, static_cast<int64_t>(placement->leaveExcessOnHost()));
    const Placement::Demand demand = demandOf(*placement);
    streaming = demand.together <= 1  ? Streaming::No
                : demand.alone <= 0.5 ? Streaming::Overlapped
                                      : Streaming::OneAtATime;
    const double excess =
        std::max(demand.array, streaming == Streaming::No || history.spills ? 0 : 2 * demand.alone);
    const bool fits = demand.array <= 1 && demand.alone <= 1;
    if (fits && (excess <= 1 || history.settled)) return placement;

    if (excess > 1 && excess < 0.9 * lastExcess && history.perDevice < mostPartitionsPerDevice) {
      lastExcess = excess;
      const double finer = std::ceil(history.perDevice * std::max(1.15 * excess, 1.5));
      mostPerDevice_ =
          std::max(static_cast<int>(std::min<double>(finer, mostPartitionsPerDevice)), mostPerDevice_);
      history.perDevice = mostPerDevice_;
    } else if (fits) {
      history.settled = true;
      return placement;
    } else if (!history.spills && (replicates(call) || demand.limit >= leastUsefulLimit)) {
      history.spills = true;
      history.perDevice = mostPerDevice_ = partitions_.leastPerDevice();
      lastExcess = std::numeric_limits<double>::infinity();
    } else {
      refuse(call, demand);
    }
    placement.reset();
    scratch_.clear();
  }
}

/// Gives nothing, with everything as it was, if a collection needs more room.
std::optional<int> Driver::attempt(const RegionCall& call, History& history, const Printer& print) {
  Streaming streaming = Streaming::No;
  const std::unique_ptr<Placement> placement = place(call, history, streaming);
  stats_.partitions = std::max(stats_.partitions, placement->deal().count());
  {
    const Stopwatch stopwatch(stats_.buildSeconds);
    for (int local = 0; local < placement->deal().localCount(); ++local)
      placement->launcher(local).build(kernels_, call.kernel, !placement->direct());
    // Else a rank's wait for another's build would count as running.
    if (!std::exchange(history.built, true)) partitions_.transport().barrier();
  }
  const bool mayRunAgain = std::any_of(call.bindings.begin(), call.bindings.end(), canRunOutOfRoom);
  if (mayRunAgain) placement->takeSnapshot();
  // Idle OpenMP threads spin for milliseconds on the cores that the kernel needs.
  omp_pause_resource_all(omp_pause_soft);

  // An attempt that may yet be undone prints only once it is over.
  std::vector<std::tuple<const Site*, int, std::string>> held;
  const auto printOrHold = [&](const fal_control& control) {
    const Site& site = sites_[control.printing];
    const auto stream = static_cast<int>(control.stream);
    if (mayRunAgain)
      held.emplace_back(&site, stream, textAt(site, control.operands));
    else
      print(site, stream, textAt(site, control.operands));
  };
  const Lockstep::Outcome outcome = Lockstep(call, *placement, streaming, printOrHold, stats_, turn_).run();

  if (outcome.failure < 0) {
    checkItemCount(outcome.operands[0]);
    history.room[-1 - outcome.failure] = std::min(4 * outcome.operands[0], FAL_MOST_ITEMS);
    placement->restoreSnapshot();
    return std::nullopt;
  }
  for (const auto& [site, stream, text] : held) print(*site, stream, text);
  if (outcome.failure > 0) {
    const Site& site = sites_[outcome.failure];
    failAt(site, outcome.operands,
           site.graph >= 0 ? call.binding(site.graph).graph->header().ids.get() : nullptr);
  }
  std::copy_n(placement->launcher(0).state(), call.stateBytes, static_cast<char*>(call.state));
  return outcome.savePoint;
}

}  // namespace fal::rt
