#include "stdlib/dense/team/team.h"

#include <omp.h>

#include <future>

#include "runtime/base/stopwatch.h"
#include "runtime/program/session.h"

namespace fal::rt::dense {
namespace {

constexpr double operationsWorthMeasuring = 1e10;
/// A speed above this share of another differs by no more than a trial's noise.
constexpr double alike = 0.87;

}  // namespace

Lasting& Lasting::of(Context& context) {
  std::shared_ptr<void>& kept = context.session().dense;
  if (!kept) kept = std::make_shared<Lasting>();
  return *static_cast<Lasting*>(kept.get());
}

Team::Team(const Site& site, Dense& model)
    : site_(site),
      lasting_(Lasting::of(model.context())),
      transport_(transportOf(model)),
      stats_(model.context().session().stats),
      type_(model.type()) {
  for (Device& device : model.context().session().devices().devices()) {
    if (type_ == ScalarType::Double) device.requireDoubles(site.place);
    engines_.emplace_back(device, lasting_.workspaces[&device], type_, stats_);
  }
  std::vector<int>& firsts = lasting_.firstMembers;
  if (firsts.empty()) {
    firsts = transport_.gathered(static_cast<int>(engines_.size()));
    firsts.insert(firsts.begin(), 0);
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  }
  own_.resize(engines_.size());
  std::iota(own_.begin(), own_.end(), firsts[transport_.rank()]);
  // Idle OpenMP threads spin for milliseconds on the cores that the kernels need.
  omp_pause_resource_all(omp_pause_soft);
}

int Team::rankOf(int member) const {
  const std::vector<int>& firsts = lasting_.firstMembers;
  return static_cast<int>(std::upper_bound(firsts.begin(), firsts.end(), member) - firsts.begin()) - 1;
}

std::vector<double> Team::speeds(double operations) {
  std::vector<double> all(size(), 1);
  if (size() == 1) return all;
  const auto [entry, first] = lasting_.speeds.try_emplace(type_);
  std::vector<double>& known = entry->second;
  if (first) {
    const Tuning& tuning = engine().device().tuning();
    for (int member = 0; member < size(); ++member)
      all[member] = static_cast<double>(tuning.value(fmt::format("dense.speed.{}", member), 0));
    transport_.broadcast(all.data(), all.size() * sizeof(double));
    if (*std::min_element(all.begin(), all.end()) > 0) known = all;
  }
  if (known.empty() && operations >= operationsWorthMeasuring) known = measureSpeeds();
  return known.empty() ? std::vector<double>(size(), 1) : known;
}

std::vector<double> Team::measureSpeeds() {
  const Stopwatch stopwatch(stats_.prepareSeconds);
  // All at once, as they will work.
  std::vector<std::future<double>> trials;
  trials.reserve(engines_.size());
  for (const Engine& engine : engines_)
    trials.push_back(std::async(std::launch::async, measuredSpeed, std::ref(engine.device()), type_, false));
  std::vector<int64_t> counts(size());
  for (size_t i = 0; i < trials.size(); ++i) counts[own_[i]] = std::llround(trials[i].get()) + 1;
  transport_.sum(counts);

  // From the fastest down, each speed takes over those that are alike.
  std::vector<int64_t> falling = counts;
  std::sort(falling.rbegin(), falling.rend());
  std::vector<double> all(counts.begin(), counts.end());
  for (const int64_t count : falling) {
    const auto speed = static_cast<double>(count);
    if (std::find(all.begin(), all.end(), speed) != all.end())
      std::replace_if(
          all.begin(), all.end(), [&](double other) { return other < speed && other > alike * speed; },
          speed);
  }
  return all;
}

bool Team::everywhere(bool holds) {
  std::vector<int64_t> doubts = {holds ? 0 : 1};
  transport_.sum(doubts);
  return doubts.front() == 0;
}

void Team::requireRoom(int member, const char* intrinsic, const std::vector<size_t>& bytes) {
  if (!engineOf(member).fits(bytes)) fail(site_, engineOf(member).shortage(intrinsic, bytes));
}

void Team::finish() {
  for (const Engine& each : engines_) each.finish();
}

void Team::gather(Dense& dense, const Cuts& cuts) {
  finish();
  const size_t bytes = sizeOf(dense.type());
  for (int rank = 0; transport_.size() > 1 && rank < transport_.size(); ++rank) {
    const long first = cuts[lasting_.firstMembers[rank]];
    broadcast(dense, dense.values() + first * bytes, (cuts[lasting_.firstMembers[rank + 1]] - first) * bytes,
              rank);
  }
}

void broadcast(const Dense& dense, void* data, size_t bytes, int root) {
  if (bytes == 0) return;
  Transport& transport = transportOf(dense);
  transport.broadcast(data, bytes, root);
  if (root == transport.rank())
    dense.context().session().stats.bytesSent += static_cast<int64_t>(bytes) * (transport.size() - 1);
}

Transport& transportOf(const Dense& dense) { return *dense.context().session().transport; }

}  // namespace fal::rt::dense
