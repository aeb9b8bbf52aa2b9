#include "runtime/comm/team.h"

#include <algorithm>
#include <numeric>

namespace fal::rt {

Team::Team(Transport& transport) : transport_(transport.size() > 1 ? &transport : nullptr) {}

void Team::meet(const std::string& ownFailure) {
  unreachable_ = true;
  const std::vector<int> failed = transport_->gathered(ownFailure.empty() ? 0 : 1);
  const auto first = std::find(failed.begin(), failed.end(), 1);
  if (first == failed.end()) return;
  std::string failure = ownFailure;
  transport_->broadcast(failure, static_cast<int>(first - failed.begin()));
  throw Error(failure);
}

template <class Call>
auto Team::collectively(const Call& call) {
  meet();
  auto result = call();
  unreachable_ = false;
  return result;
}

void Team::run(const std::function<void()>& work) {
  std::string failure;
  try {
    work();
  } catch (const CannotShare&) {
    // Another rank may have failed before it came this far.
    meet();
    throw;
  } catch (const Error& error) {
    if (alone() || unreachable_) throw;
    failure = error.what();
  }
  if (!alone()) meet(failure);
}

int64_t Team::sum(int64_t own) {
  if (alone()) return own;
  const auto all = collectively([&] { return transport_->gathered(own); });
  return std::accumulate(all.begin(), all.end(), int64_t{0});
}

int64_t Team::max(int64_t own) {
  if (alone()) return own;
  const auto all = collectively([&] { return transport_->gathered(own); });
  return *std::max_element(all.begin(), all.end());
}

std::vector<Message> Team::allGather(Message own) {
  if (!alone()) return collectively([&] { return transport_->allGather(own); });
  std::vector<Message> all;
  all.push_back(std::move(own));
  return all;
}

std::vector<Message> Team::allToAll(std::vector<Message> outgoing) {
  if (alone()) return outgoing;
  return collectively([&] { return transport_->allToAll(std::move(outgoing)); });
}

void Team::combine(uint64_t* words, size_t count, uint64_t (*combined)(uint64_t, uint64_t)) {
  if (alone()) return;
  // Each rank combines one slice, so that none receives every word of every rank.
  const auto start = [&](int slice) { return count * slice / size(); };
  std::vector<Message> slices(size());
  for (int to = 0; to < size(); ++to) slices[to].put(words + start(to), start(to + 1) - start(to));
  slices = allToAll(std::move(slices));
  const size_t length = start(rank() + 1) - start(rank());
  Message result;
  result.put(slices[0].take<uint64_t>(length), length);
  auto* own = static_cast<uint64_t*>(static_cast<void*>(result.data()));
  for (int from = 1; from < size(); ++from) {
    std::transform(own, own + length, slices[from].take<uint64_t>(length), own, combined);
  }
  for (Message& slice : allGather(std::move(result))) {
    const size_t taken = slice.size() / sizeof(uint64_t);
    words = std::copy_n(slice.take<uint64_t>(taken), taken, words);
  }
}

void Team::dealPoints(int32_t points, const std::function<uint64_t(int32_t)>& workBefore) {
  firstPoints_.assign(size() + 1, points);
  for (int r = 0; r < size(); ++r) {
    const uint64_t share = workBefore(points) * r / size();
    int32_t low = 0;
    for (int32_t high = points; low < high;) {
      const int32_t middle = low + (high - low) / 2;
      if (workBefore(middle) < share) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    firstPoints_[r] = low;
  }
}

}  // namespace fal::rt
