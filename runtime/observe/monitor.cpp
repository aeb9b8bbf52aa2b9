#include "runtime/observe/monitor.h"

#include <fmt/format.h>

#include <cstring>
#include <utility>

namespace fal::rt {
namespace {

/// A CPU's kernel writes its control block in place, so a look is possible while it runs.
template <class T>
T peek(const T& field) {
  return __atomic_load_n(&field, __ATOMIC_RELAXED);
}

}  // namespace

Monitor::Monitor(const Wishes& wishes, const SourceLine* lines, const Stats& stats, Transport& transport)
    : lines_(lines), stats_(stats), transport_(transport) {
  if (wishes.profile) profile_.emplace();
  if (!wishes.trace.empty() && transport.rank() == 0) traceFile_.emplace(wishes.trace);
  if (!wishes.trace.empty()) trace_.emplace(transport);
  if (wishes.progress) progress_.emplace();
}

bool Monitor::begin(std::string name, const char* category) {
  if (depth_++ > 0) return false;
  charge("");
  activity_ = {"host", category, std::move(name), wallSeconds()};
  between_ = activity_.name;
  return true;
}

void Monitor::beginLoading(const std::string& path) {
  if (!begin("load " + path, "load")) return;
  between_.clear();
  if (progress_) progress_->show(Progress::loading(path));
}

void Monitor::beginLine(const char* text) {
  if (begin(text, "host") && progress_) progress_->show([text] { return text; });
}

void Monitor::beginRegion(const char* kernel, const std::function<int64_t(int)>& edgesOfBinding) {
  loops_.clear();
  for (const SourceLine* line = lines_; line->kernel != nullptr; ++line)
    if (std::strcmp(line->kernel, kernel) == 0)
      loops_[line->stage] = {line, line->graph >= 0 ? edgesOfBinding(line->graph) : 0};
  counted_ = -1;
  stage_ = 0;
  active_ = 0;
  if (begin(loops_.at(0).line->text, "region") && progress_) progress_->show([this] { return status(); });
}

void Monitor::end() {
  if (--depth_ > 0) return;
  if (progress_) progress_->show(nullptr);
  charge(between_);
  if (trace_) trace_->add(activity_);
}

void Monitor::charge(const std::string& line) {
  if (!profile_) return;
  const double seconds = wallSeconds() - overheadSeconds(stats_);
  if (!line.empty()) {
    Profile::Cost& cost = (*profile_)[line];
    cost.seconds += std::max(seconds - chargedSeconds_, 0.0);
    cost.bytes += stats_.bytesSent - chargedBytes_;
  }
  chargedSeconds_ = seconds;
  chargedBytes_ = stats_.bytesSent;
}

const Monitor::Loop& Monitor::loopAt(const fal_control& control) const {
  // A step asks for plan n with -2n - 1 or -2n - 2.
  return loops_.at(control.stage >= 0 ? control.stage : (control.stage - 1) / 2);
}

void Monitor::launching(const fal_control& control) {
  const std::lock_guard lock(mutex_);
  if (launches_.empty()) charge(between_);
  launches_[&control] = {wallSeconds(), control.rounds};
}

void Monitor::launched(const fal_control& control) {
  const std::lock_guard lock(mutex_);
  const Launch launch = launches_.extract(&control).mapped();
  // Partitions go through their rounds side by side, so those of one stand for all.
  if (counted_ < 0) counted_ = control.partition;
  const int64_t rounds = control.partition == counted_ ? control.rounds - launch.roundsBefore : 0;
  rounds_ += rounds;
  active_ = control.active;
  if (control.stage > 0) stage_ = control.stage;
  if (!watchesStages()) return;

  const Loop& loop = loopAt(control);
  between_ = loop.line->text;
  charge(between_);
  if (trace_)
    trace_->add({fmt::format("partition {}", control.partition), "kernel",
                 control.stage > 0 ? between_ : "step", launch.start});
  if (!profile_) return;
  (*profile_)[between_].rounds += rounds;
  if (control.stage > 0 && control.position == FAL_AT_STEP) countEdges(loop, control);
}

void Monitor::countEdges(const Loop& loop, const fal_control& control) {
  if (control.spent == 0) return;
  Profile::Cost& cost = (*profile_)[loop.line->text];
  switch (loop.line->edges) {
    case SourceLine::Edges::None: break;
    case SourceLine::Edges::All: cost.edges += loop.edgesOfGraph / control.partitions; break;
    case SourceLine::Edges::OfCandidates: cost.edges += control.spent; break;
    case SourceLine::Edges::Unknown: cost.edgesUnknown = true; break;
  }
}

void Monitor::transferred(bool toDevice, size_t bytes, double start) {
  if (!trace_) return;
  const std::lock_guard lock(mutex_);
  const size_t copier = copiers_.emplace(std::this_thread::get_id(), copiers_.size()).first->second;
  trace_->add({fmt::format("transfers {}", copier), "transfer", toDevice ? "to the device" : "to the host",
               start, static_cast<int64_t>(bytes)});
}

std::string Monitor::status() {
  const std::lock_guard lock(mutex_);
  int64_t rounds = rounds_;
  if (!launches_.empty()) {
    const auto& [control, launch] = *launches_.begin();
    rounds += peek(control->rounds) - launch.roundsBefore;
    active_ = peek(control->active);
    if (const int stage = peek(control->stage); stage > 0) stage_ = stage;
  } else if (stage_ == 0) {
    return fmt::format("preparing  {}", loops_.at(0).line->text);
  }
  const std::string active = active_ > 0 ? fmt::format(", {} active points", active_) : "";
  return fmt::format("round {}{}  {}", rounds, active, loops_.at(stage_).line->text);
}

void Monitor::makeWay(bool endsLine) {
  if (progress_) progress_->makeWay(endsLine);
}

void Monitor::report() {
  if (profile_) std::fputs(profile_->table(stats_, wallSeconds() - start_, transport_).c_str(), stderr);
  if (!trace_) return;
  const std::string json = trace_->json();
  if (!traceFile_) return;
  traceFile_->write(json);
  traceFile_->commit();
}

}  // namespace fal::rt
