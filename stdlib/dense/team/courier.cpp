#include "stdlib/dense/team/courier.h"

#include <cstring>
#include <thread>

#include "runtime/base/stopwatch.h"

namespace fal::rt::dense {
namespace {

/// Messages to a rank take these tags in turn.
constexpr int firstTag = 20000;
constexpr int tags = 10000;
/// How many deliveries a rank may be ahead of its devices and of those that it sends to.
constexpr long mostAhead = 8;

bool hasEnded(const cl::Event& event) {
  return event.get() == nullptr || event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE;
}

Runs sideBySide(const Runs& runs) {
  Runs packed;
  long at = 0;
  for (const Run& run : runs) append(packed, {run.first, run.count, std::exchange(at, at + run.count)});
  return packed;
}

/// What two places have in common, with `first` as the place in the one, and `at` as that in the other.
Runs matched(const Runs& from, const Runs& to) {
  Runs matches;
  for (const Run& source : common(from, to))
    for (const Run& target : common(to, {source}))
      append(matches, {source.at + target.first - source.first, target.count, target.at});
  return matches;
}

void copyOnHost(long rows, long columns, const HostView& from, const HostView& to) {
  for (long i = 0; i < rows; ++i)
    std::memcpy(to.from(i, 0).values, from.from(i, 0).values, columns * from.valueBytes);
}

/// `engine` is that of the places' device, or null if both are hosts.
void copyCommon(const Engine* engine, const Place& source, const Place& target) {
  const Runs across = matched(source.columns, target.columns);
  for (const auto& [i, rows, toI] : matched(source.rows, target.rows)) {
    for (const auto& [j, columns, toJ] : across) {
      if (engine == nullptr)
        copyOnHost(rows, columns, source.host.from(i, j), target.host.from(toI, toJ));
      else if (source.isHost())
        transfer(*engine, rows, columns, source.host.from(i, j), target.view.from(toI, toJ));
      else if (target.isHost())
        transfer(*engine, rows, columns, source.view.from(i, j), target.host.from(toI, toJ));
      else
        transfer(*engine, rows, columns, source.view.from(i, j), target.view.from(toI, toJ));
    }
  }
}

}  // namespace

Courier::Courier(Team& team)
    : team_(team), transport_(team.transport()), sent_(transport_.size()), received_(transport_.size()) {}

Courier::~Courier() {
  for (const Engine& engine : team_.engines()) engine.drain();
  for (Parcel& parcel : parcels_)
    if (parcel.arrival || !parcel.sends.empty())
      team_.lasting().abandoned.push_back(std::move(parcel.memory));
}

int Courier::rankOf(const Place& place) const {
  return place.isHost() ? place.rank : team_.rankOf(place.member);
}

int Courier::nextTag(std::vector<int>& counts, int rank) const {
  return firstTag + std::exchange(counts[rank], (counts[rank] + 1) % tags);
}

void Courier::note(Open& open, int member) {
  if (member != Place::none && team_.engineOf(member).gpu() && open.begun.count(member) == 0)
    open.begun[member] = team_.engineOf(member).mark();
}

// A GPU transfers beside its kernels. A CPU's cores do both, and only the order of one queue makes them send
// a panel before they turn to the next kernel.
cl::Event Courier::copy(Open& open, const Place& source, const Place& target) {
  const int member = source.isHost() ? target.member : source.member;
  Engine* const engine = member == Place::none ? nullptr : &team_.engineOf(member);
  const auto enqueue = [&] { copyCommon(engine, source, target); };
  if (engine != nullptr && engine->gpu()) {
    note(open, member);
    return engine->aside(open.begun[member], enqueue);
  }
  enqueue();
  return engine != nullptr ? engine->mark() : cl::Event();
}

Courier::Parcel& Courier::parcelFor(Delivery delivery, const Place& source, const Runs& rows,
                                    const Runs& columns) {
  Parcel& parcel = parcels_.emplace_back();
  const Engine& engine = team_.engine();
  parcel.delivery = delivery;
  parcel.bytes = engine.bytesOf(countOf(rows), countOf(columns));
  const auto spare = spares_.lower_bound(parcel.bytes);
  parcel.memory = spare != spares_.end() ? std::move(spares_.extract(spare).mapped()) : Memory(parcel.bytes);
  parcel.place = Place::onHost(
      transport_.rank(), rows, columns,
      {static_cast<char*>(parcel.memory.data()), engine.bytesOf(1, countOf(columns)), engine.bytesOf(1, 1)});
  if (const int from = rankOf(source); from != transport_.rank())
    parcel.arrival =
        transport_.startReceive(from, nextTag(received_, from), parcel.memory.data(), parcel.bytes);
  else
    parcel.filled = copy(open_[delivery], source, parcel.place);
  return parcel;
}

void Courier::dispatch(Delivery delivery, const Place& source, const Places& targets) {
  Open& open = open_[delivery];
  const int here = transport_.rank();
  const int from = rankOf(source);
  std::vector<Parcel*> parcels;
  for (const Place& target : targets) {
    const int to = rankOf(target);
    const bool arrives = to == here || to == Place::everyRank;
    if (!arrives && from != here) continue;
    const Runs rows = sideBySide(common(source.rows, target.rows));
    const Runs columns = sideBySide(common(source.columns, target.columns));
    if (rows.empty() || columns.empty()) continue;
    const auto parcel = [&]() -> Parcel& {
      for (Parcel* const each : parcels)
        if (each->place.rows == rows && each->place.columns == columns) return *each;
      return *parcels.emplace_back(&parcelFor(delivery, source, rows, columns));
    };

    const bool local = from == here || from == Place::everyRank;
    if (arrives && local && (source.isHost() || target.isHost() || source.member == target.member)) {
      const cl::Event done = copy(open, source, target);
      if (target.isHost()) open.downloads.push_back(done);
    } else if (arrives) {
      note(open, target.member);
      parcel().targets.push_back(target);
    }
    for (int rank = 0; from == here && rank < transport_.size(); ++rank) {
      if (rank == here || (rank != to && to != Place::everyRank)) continue;
      std::vector<Message>& unsent = parcel().unsent;
      if (std::none_of(unsent.begin(), unsent.end(), [&](const Message& each) { return each.rank == rank; }))
        unsent.push_back({rank, nextTag(sent_, rank)});
    }
  }
}

Courier::Delivery Courier::start(const Places& sources, const Places& targets) {
  const Delivery delivery = deliveries_++;
  settle(delivery - mostAhead);
  open_[delivery] = {};
  for (const Place& source : sources) dispatch(delivery, source, targets);
  send();
  return delivery;
}

/// Sends the parcels that are ready, and gives whether that was all.
bool Courier::send() {
  bool all = true;
  for (Parcel& parcel : parcels_) {
    if (parcel.unsent.empty()) continue;
    if (!hasEnded(parcel.filled)) {
      all = false;
      continue;
    }
    // This throws if the device has failed.
    if (parcel.filled.get() != nullptr) parcel.filled.wait();
    for (const auto& [rank, tag] : std::exchange(parcel.unsent, {})) {
      parcel.sends.push_back(transport_.startSend(rank, tag, parcel.memory.data(), parcel.bytes));
      team_.stats().bytesSent += static_cast<int64_t>(parcel.bytes);
      ++team_.stats().messages;
    }
  }
  return all;
}

/// MPI's own wait would spin on a core that a device needs, and OpenCL's would let no message advance.
template <class Done>
void Courier::idleUntil(Done done) {
  constexpr double longestPause = 2e-3;
  for (const double start = wallSeconds(); !done(send());) {
    transport_.poll();
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::min((wallSeconds() - start) / 8, longestPause)));
  }
}

void Courier::await(const cl::Event& event) {
  if (event.get() == nullptr) return;
  if (transport_.size() > 1) idleUntil([&](bool /*allSent*/) { return hasEnded(event); });
  event.wait();
}

void Courier::await(Transport::Request request) {
  std::vector<cl::Event> work;
  for (const Engine& engine : team_.engines()) work.push_back(engine.mark());
  idleUntil([&](bool allSent) {
    return transport_.isDone(request) || (allSent && std::all_of(work.begin(), work.end(), hasEnded));
  });
  transport_.wait(request);
}

void Courier::finish(Delivery delivery) {
  Open& open = open_.at(delivery);
  for (Parcel& parcel : parcels_) {
    if (parcel.delivery != delivery || parcel.targets.empty()) continue;
    await(parcel.filled);
    if (parcel.arrival) await(*parcel.arrival);
    parcel.arrival.reset();
    for (const Place& target : std::exchange(parcel.targets, {}))
      parcel.uploads.push_back(copy(open, parcel.place, target));
  }
  for (const cl::Event& download : open.downloads) await(download);
  for (const auto& [member, begun] : open.begun) {
    Engine& engine = team_.engineOf(member);
    const cl::Event transferred = engine.aside({}, [] {});
    engine.await(transferred);
  }
  open_.erase(delivery);
  send();
}

/// Frees the finished deliveries' parcels that are no longer in use, and waits for those before a delivery.
void Courier::settle(Delivery before) {
  for (auto parcel = parcels_.begin(); parcel != parcels_.end();) {
    const auto isDone = [&](Transport::Request request) { return transport_.isDone(request); };
    const bool idle = parcel->unsent.empty() &&
                      std::all_of(parcel->sends.begin(), parcel->sends.end(), isDone) &&
                      std::all_of(parcel->uploads.begin(), parcel->uploads.end(), hasEnded);
    if (open_.count(parcel->delivery) != 0 || (!idle && parcel->delivery >= before)) {
      ++parcel;
      continue;
    }
    await(parcel->filled);
    send();
    for (const cl::Event& upload : parcel->uploads) await(upload);
    for (; !parcel->sends.empty(); parcel->sends.pop_back()) await(parcel->sends.back());
    const size_t bytes = parcel->memory.size();
    spares_.emplace(bytes, std::move(parcel->memory));
    parcel = parcels_.erase(parcel);
  }
}

void Courier::drain() {
  settle(deliveries_);
  team_.finish();
}

}  // namespace fal::rt::dense
