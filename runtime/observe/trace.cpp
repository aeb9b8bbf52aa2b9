#include "runtime/observe/trace.h"

#include <fmt/format.h>

#include "runtime/base/stopwatch.h"
#include "runtime/observe/json_of_ranks.h"

namespace fal::rt {
namespace {

/// Of each rank. Viewers manage little more.
constexpr size_t mostEvents = 500000;

class TracedTransport final : public Transport {
 public:
  TracedTransport(Transport& inner, Trace& trace) : inner_(inner), trace_(trace) {}

  int rank() const override { return inner_.rank(); }
  int size() const override { return inner_.size(); }
  int hostRank() const override { return inner_.hostRank(); }
  int hostSize() const override { return inner_.hostSize(); }
  void limitMessages(size_t bytes) override { inner_.limitMessages(bytes); }
  bool isDone(Request request) override { return inner_.isDone(request); }
  void poll() override { inner_.poll(); }

  Request startSend(int to, int tag, const void* data, size_t bytes) override {
    return noted(inner_.startSend(to, tag, data, bytes), fmt::format("send to rank {}", to), bytes);
  }
  Request startReceive(int from, int tag, void* data, size_t bytes) override {
    return noted(inner_.startReceive(from, tag, data, bytes), fmt::format("receive from rank {}", from),
                 bytes);
  }
  void wait(Request request) override {
    const auto entry = pending_.extract(request);
    timed(entry.mapped().first, entry.mapped().second, [&] { inner_.wait(request); });
  }
  void broadcast(void* data, size_t bytes, int root) override {
    timed("broadcast", bytes, [&] { inner_.broadcast(data, bytes, root); });
  }
  void allGather(const void* own, void* all, size_t bytes) override {
    timed("all-gather", bytes, [&] { inner_.allGather(own, all, bytes); });
  }
  void sum(std::vector<int64_t>& counts) override {
    timed("sum", counts.size() * sizeof(int64_t), [&] { inner_.sum(counts); });
  }

 private:
  Request noted(Request request, std::string name, size_t bytes) {
    pending_[request] = {std::move(name), bytes};
    return request;
  }

  template <class Action>
  void timed(const std::string& name, size_t bytes, Action action) {
    const double start = wallSeconds();
    action();
    if (size() > 1) trace_.add({"messages", "message", name, start, static_cast<int64_t>(bytes)});
  }

  Transport& inner_;
  Trace& trace_;
  std::map<Request, std::pair<std::string, size_t>> pending_;
};

}  // namespace

Trace::Trace(Transport& transport)
    : transport_(transport), traced_(std::make_unique<TracedTransport>(transport, *this)) {
  transport.barrier();
  origin_ = wallSeconds();
}

void Trace::add(Event event) {
  const std::lock_guard lock(mutex_);
  if (events_.size() < mostEvents)
    events_.emplace_back(std::move(event), wallSeconds());
  else
    ++dropped_;
}

std::string Trace::json() const {
  const int rank = transport_.rank();
  std::string lines;
  const auto write = [&](size_t track, nlohmann::json event) {
    event.update({{"pid", rank + 1}, {"tid", (rank + 1) * 10000 + track}});
    lines += (lines.empty() ? "" : ",\n") + jsonText(event);
  };
  const auto name = [&](size_t track, const char* what, const std::string& text) {
    write(track, {{"ph", "M"}, {"name", what}, {"args", {{"name", text}}}});
  };
  name(0, "process_name",
       fmt::format("rank {}", rank) +
           (dropped_ > 0 ? fmt::format(" ({} later events left out)", dropped_) : ""));
  std::map<std::string, size_t> tracks;
  for (const auto& [event, end] : events_) {
    const auto [track, isNew] = tracks.emplace(event.track, tracks.size() + 1);
    if (isNew) name(track->second, "thread_name", event.track);
    nlohmann::json entry = {{"ph", "X"},
                            {"cat", event.category},
                            {"name", event.name},
                            {"ts", 1e6 * (event.start - origin_)},
                            {"dur", 1e6 * (end - event.start)}};
    if (event.bytes >= 0) entry["args"] = {{"bytes", event.bytes}};
    write(track->second, std::move(entry));
  }
  std::string all;
  for (const nlohmann::json& each : jsonOfRanks(lines, transport_))
    all += (all.empty() ? "" : ",\n") + each.get<std::string>();
  return "{\"traceEvents\":[\n" + all + "\n]}\n";
}

}  // namespace fal::rt
