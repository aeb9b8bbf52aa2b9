#include "runtime/driver/lockstep.h"

#include <future>
#include <utility>

#include "runtime/base/stopwatch.h"

namespace fal::rt {
namespace {

class Unlocked {
 public:
  explicit Unlocked(std::mutex* mutex) : mutex_(mutex) {
    if (mutex_ != nullptr) mutex_->unlock();
  }
  ~Unlocked() {
    if (mutex_ != nullptr) mutex_->lock();
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

 private:
  std::mutex* mutex_;
};

}  // namespace

Lockstep::Lockstep(const RegionCall& call, Placement& placement, Streaming streaming, Launcher::Printer print,
                   Stats& stats, std::mutex* turn)
    : call_(call),
      placement_(placement),
      deal_(placement.deal()),
      streaming_(streaming),
      print_(std::move(print)),
      stats_(stats),
      turn_(turn),
      exchanges_(call, placement, stats),
      reportBytes_(sizeof(Report) + exchanges_.scalarBytes()) {
  std::vector<size_t> counts(deal_.transport->size());
  for (const int rank : deal_.rankOf) reportPlaces_.push_back(counts[rank]++);
  const size_t most = *std::max_element(counts.begin(), counts.end());
  for (int partition = 0; partition < deal_.count(); ++partition)
    reportPlaces_[partition] += deal_.rankOf[partition] * most;
  ownReports_.resize(most * reportBytes_ / sizeof(uint64_t));
  allReports_.resize(ownReports_.size() * counts.size());
}

Lockstep::Outcome Lockstep::run() {
  start();
  for (std::optional<Wanted> wanted = everyPartition(); wanted;) {
    launch(*wanted);
    wanted = meet() && reportOf(0).stage != 0 ? serve(reportOf(0).stage) : std::nullopt;
  }
  exchanges_.endRegion();
  int64_t rounds = 0;
  for (int local = 0; local < deal_.localCount(); ++local)
    rounds = std::max(rounds, placement_.launcher(local).control().rounds);
  stats_.rounds += rounds;
  return outcome_;
}

std::optional<Lockstep::Wanted> Lockstep::serve(int stage) {
  const ExchangePlan& plan = planOf(stage);
  if (plan.savePoint != 0) {
    if (call_.mustStop()) {
      outcome_.savePoint = plan.savePoint;
      return std::nullopt;
    }
    allowTurns();
    return everyPartition();
  }
  bool sound = false;
  if (!ExchangeRequest::of(stage).before) {
    sound = endStage(plan, Exchanges::everyone);
  } else if (plan.meeting == Meeting::InTurns) {
    sound = takeTurns(plan);
  } else if (plan.meeting == Meeting::Overlapped && deal_.transport->size() > 1) {
    sound = overlap(plan, stage);
  } else {
    exchanges_.beginStage(plan, Exchanges::everyone);
    return everyPartition();
  }
  return sound ? std::optional(goOn(plan)) : std::nullopt;
}

void Lockstep::start() {
  for (int local = 0; local < deal_.localCount(); ++local) {
    const Launcher& launcher = placement_.launcher(local);
    std::copy_n(static_cast<const char*>(call_.state), call_.stateBytes, launcher.state());
    launcher.stateHead().partitioned = !placement_.direct();
    launcher.control().partition = deal_.first + local;
    launcher.control().partitions = deal_.count();
    launcher.control().budget = budgetFor(local);
  }
  for (int number = 0; number < static_cast<int>(call_.exchanges->size()); ++number) {
    const int savePoint = (*call_.exchanges)[number].savePoint;
    for (int local = 0; savePoint != 0 && call_.mustStop && local < deal_.localCount(); ++local) {
      const Launcher& launcher = placement_.launcher(local);
      launcher.stateHead().turns = 1;
      if (savePoint == call_.from) launcher.control().stage = ExchangeRequest{number, true}.stage();
    }
  }
  exchanges_.beginRegion();
}

/// Asking costs a launch, so quick turns go many at a time; but not so many that slow ones could keep a
/// signal waiting.
void Lockstep::allowTurns() {
  constexpr double interval = 0.02;
  constexpr unsigned mostTurns = 256;
  const double now = wallSeconds();
  const bool quick = now - std::exchange(lastAsked_, now) < interval;
  turns_ = deal_.transport->shared(quick ? std::min(2 * turns_, mostTurns) : std::max(turns_ / 4, 1U));
  // The turn that has asked counts too.
  for (int local = 0; local < deal_.localCount(); ++local)
    placement_.launcher(local).stateHead().turns = turns_ + 1;
}

/// Local rounds spare exchanges, but work on values that an exchange would have bettered is done twice.
int64_t Lockstep::budgetFor(int local) const {
  constexpr int64_t worthAnExchange = 1 << 17;
  int64_t budget = 0;
  for (int number = 0; number < static_cast<int>(call_.bindings.size()); ++number) {
    const Distribution* distribution = placement_.distribution(number);
    if (distribution == nullptr) continue;
    const fal_shape shape = distribution->layout(local).shape;
    const int64_t mirrors = shape.slots - shape.owned;
    // Where most paths leave the partition, nearly all of that work would be.
    if (call_.binding(number).reach == Reach::Neighbours && 4 * mirrors > shape.owned) continue;
    budget = std::max(budget, streaming_ != Streaming::No
                                  ? shape.arcs
                                  : std::min(std::max(worthAnExchange, 4 * mirrors), shape.arcs / 4));
  }
  return budget;
}

void Lockstep::launch(const Wanted& wanted) {
  std::vector<std::vector<Launcher*>> byDevice;
  for (int local = 0; local < deal_.localCount(); ++local) {
    if (!wanted[local]) continue;
    if (byDevice.empty() || &byDevice.back().back()->device() != deal_.devices[local])
      byDevice.emplace_back();
    byDevice.back().push_back(&placement_.launcher(local));
  }
  int64_t launches = 0;
  {
    const Unlocked unlocked(turn_);
    std::vector<std::future<int64_t>> others;
    for (size_t i = 1; i < byDevice.size(); ++i)
      others.push_back(std::async(std::launch::async, &Lockstep::launchInTurn, this, std::cref(byDevice[i])));
    if (!byDevice.empty()) launches += launchInTurn(byDevice.front());
    for (std::future<int64_t>& other : others) launches += other.get();
  }
  stats_.launches += launches;
}

int64_t Lockstep::launchInTurn(const std::vector<Launcher*>& launchers) {
  const auto load = [&](size_t i) { return std::make_unique<Residence>(launchers[i]->arrays()); };
  int64_t launches = 0;
  std::future<std::unique_ptr<Residence>> next;
  for (size_t i = 0; i < launchers.size(); ++i) {
    const std::unique_ptr<Residence> resident = next.valid() ? next.get() : load(i);
    if (streaming_ == Streaming::Overlapped && i + 1 < launchers.size() &&
        !launchers[i]->device().memory().inPlace())
      next = std::async(std::launch::async, load, i + 1);
    launches += launchers[i]->run(print_);
  }
  return launches;
}

const Lockstep::Report& Lockstep::reportOf(int partition) const {
  return *reinterpret_cast<const Report*>(
      &allReports_[reportPlaces_[partition] * reportBytes_ / sizeof(uint64_t)]);
}

bool Lockstep::meet() {
  for (int local = 0; local < deal_.localCount(); ++local) {
    const fal_control& control = placement_.launcher(local).control();
    auto* report = reinterpret_cast<Report*>(&ownReports_[local * reportBytes_ / sizeof(uint64_t)]);
    *report = {control.failure, control.stage, control.unfinished != 0};
    if (control.stage < 0)
      exchanges_.putScalars(planOf(control.stage), local, reinterpret_cast<char*>(report + 1));
  }
  deal_.transport->allGather(ownReports_.data(), allReports_.data(), ownReports_.size() * sizeof(uint64_t));
  if (deal_.count() > 1) {
    stats_.exchanges += 1;
    stats_.bytesSent += static_cast<int64_t>(reportBytes_) * deal_.localCount() * (deal_.count() - 1);
  }

  // A failed check is real, whatever else ran out of room.
  int failed = -1;
  for (int partition = deal_.count() - 1; partition >= 0; --partition) {
    const int failure = reportOf(partition).failure;
    if (failure > 0 || (failure < 0 && outcome_.failure <= 0))
      outcome_.failure = reportOf(failed = partition).failure;
  }
  if (failed < 0) return true;
  if (deal_.isLocal(failed))
    std::copy_n(placement_.launcher(failed - deal_.first).control().operands, FAL_OPERANDS,
                outcome_.operands);
  deal_.transport->broadcast(outcome_.operands, sizeof outcome_.operands, deal_.rankOf[failed]);
  return false;
}

Exchanges::Scalars Lockstep::scalars() const {
  return [this](int partition) { return reinterpret_cast<const char*>(&reportOf(partition) + 1); };
}

bool Lockstep::endStage(const ExchangePlan& plan, int writer) {
  const Exchanges::Shortage shortage = exchanges_.endStage(plan, writer, scalars());
  if (shortage.binding >= 0) outcome_ = {-1 - shortage.binding, {shortage.items}};
  return shortage.binding < 0;
}

/// Runs the stage on the boundary, and then again, from the exchange `before` it, on the interior.
bool Lockstep::overlap(const ExchangePlan& plan, int before) {
  const Distribution& distribution = *placement_.distribution(plan.swept);
  Wanted split(deal_.localCount());
  for (int local = 0; local < deal_.localCount(); ++local) {
    const Layout& layout = distribution.layout(local);
    // A small interior would hide nothing, and a streamed partition would be loaded twice.
    split[local] = streaming_ == Streaming::No && layout.firstBoundary > layout.boundary();
    if (split[local]) placement_.sweepOnly(plan.swept, local, layout.firstBoundary, layout.ownEnd());
  }
  exchanges_.beginStage(plan, Exchanges::everyone);
  launch(everyPartition());
  for (int local = 0; local < deal_.localCount(); ++local) {
    fal_control& control = placement_.launcher(local).control();
    split[local] = split[local] && control.failure == 0;
    if (split[local]) control.stage = before;
    placement_.sweepOnly(plan.swept, local, 0, distribution.layout(local).firstBoundary);
  }
  const bool anySplit = std::count(split.begin(), split.end(), true) > 0;
  exchanges_.broadcast(plan, anySplit ? std::function<void()>([&] { launch(split); }) : nullptr);
  for (int local = 0; local < deal_.localCount(); ++local)
    placement_.sweepOnly(plan.swept, local, 0, distribution.layout(local).ownEnd());
  if (!meet()) return false;
  exchanges_.mergeScalars(plan, Exchanges::everyone, scalars());
  return true;
}

bool Lockstep::takeTurns(const ExchangePlan& plan) {
  for (int writer = 0; writer < deal_.count(); ++writer) {
    Wanted wanted(deal_.localCount());
    if (deal_.isLocal(writer)) wanted[writer - deal_.first] = true;
    exchanges_.beginStage(plan, writer);
    launch(wanted);
    if (!meet() || !endStage(plan, writer)) return false;
  }
  return true;
}

/// Gives the partitions that have anything to do before the next exchange.
Lockstep::Wanted Lockstep::goOn(const ExchangePlan& plan) {
  bool again = false;
  for (int partition = 0; partition < deal_.count(); ++partition)
    again |= reportOf(partition).unfinished != 0;
  Wanted wanted = exchanges_.fillInboxes(plan);
  for (int local = 0; local < deal_.localCount(); ++local) {
    const Launcher& launcher = placement_.launcher(local);
    launcher.stateHead().again = again;
    // One without candidates would only come round to this exchange again.
    if (std::exchange(launcher.control().unfinished, 0) != 0 || !again || plan.meeting != Meeting::After)
      wanted[local] = true;
  }
  return wanted;
}

}  // namespace fal::rt
