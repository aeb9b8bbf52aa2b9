#include "runtime/driver/exchanges.h"

#include <future>

namespace fal::rt {
namespace {

size_t alignedBytes(const Merge& merge) { return (merge.bytes + 7) / 8 * 8; }
size_t rowBytesOf(const Merge& merge) { return std::max<size_t>(sizeOf(merge.type), 1); }

}  // namespace

Exchanges::Exchanges(const RegionCall& call, Placement& placement, Stats& stats)
    : call_(call), placement_(placement), deal_(placement.deal()), stats_(stats) {
  for (const ExchangePlan& plan : *call.exchanges) {
    size_t bytes = 0;
    for (const Merge& merge : plan.merges) bytes += alignedBytes(merge);
    scalarBytes_ = std::max(scalarBytes_, placement.direct() ? 0 : bytes);
  }
}

void Exchanges::beginRegion() {
  const auto count = static_cast<int>(call_.bindings.size());
  ExchangePlan refresh;
  for (int number = 0; number < count; ++number) {
    Spread* spread = placement_.spread(number);
    if (spread == nullptr || !call_.binding(number).mirrored) continue;
    spread->watchMirrors();
    if (spread->stale()) refresh.broadcasts.push_back(number);
  }
  broadcast(refresh);
  for (const int number : refresh.broadcasts) placement_.spread(number)->refreshed();
  for (int number = 0; number < count; ++number)
    if (Spread* spread = placement_.spread(number); spread != nullptr && call_.binding(number).writes())
      spread->willChange();
}

void Exchanges::endRegion() {
  for (int number = 0; number < static_cast<int>(call_.bindings.size()); ++number)
    if (Spread* spread = placement_.spread(number); spread != nullptr && call_.binding(number).patched)
      spread->forgetMirrors();
}

void Exchanges::putScalars(const ExchangePlan& plan, int local, char* to) const {
  for (const Merge& merge : plan.merges) {
    std::copy_n(placement_.launcher(local).state() + merge.offset, merge.bytes, to);
    to += alignedBytes(merge);
  }
}

void Exchanges::beginStage(const ExchangePlan& plan, int writer) {
  for (const Merge& merge : plan.merges)
    for (int local = 0; local < deal_.localCount(); ++local) {
      if (merge.binding < 0)
        scalarDrafts_[&merge].begin(merge, placement_.launcher(local).state() + merge.offset,
                                    merge.bytes / rowBytesOf(merge), rowBytesOf(merge));
      else if (!writes(local, writer))
        continue;
      else if (Spread* spread = placement_.spread(merge.binding))
        spread->beginStage(local, merge);
      else
        placement_.replica(merge.binding).beginStage(local, merge);
    }
}

Exchanges::Shortage Exchanges::endStage(const ExchangePlan& plan, int writer, const Scalars& scalars) {
  mergeScalars(plan, writer, scalars);
  const Shortage shortage = mergeReplicas(plan, writer);
  reduce(plan, writer);
  broadcast(plan);
  return shortage;
}

/// Every rank merges them all, in one order, and so goes on with the same bits.
void Exchanges::mergeScalars(const ExchangePlan& plan, int writer, const Scalars& scalars) {
  size_t place = 0;
  for (const Merge& merge : plan.merges) {
    if (merge.binding >= 0) continue;
    const size_t rowBytes = rowBytesOf(merge);
    const bool folds = plan.meeting == Meeting::After;
    Draft& draft = scalarDrafts_[&merge];
    Message merged;
    merged.put(folds ? scalars(0) + place : draft.before(), merge.bytes);
    for (int partition = 0; partition < deal_.count(); ++partition) {
      if (folds) {
        fold(merge, merged.data(), scalars(partition) + place);
      } else if (writer == everyone || writer == partition) {
        Message values;
        Message changes;
        values.put(scalars(partition) + place, merge.bytes);
        draft.end(changes, values.data());
        applyChanges(merge, Changes(changes, merge.bytes / rowBytes, rowBytes), merged.data(), rowBytes);
      }
    }
    for (int local = 0; local < deal_.localCount(); ++local)
      std::copy_n(merged.data(), merge.bytes, placement_.launcher(local).state() + merge.offset);
    place += alignedBytes(merge);
  }
}

Exchanges::Shortage Exchanges::mergeReplicas(const ExchangePlan& plan, int writer) {
  std::vector<const Merge*> merges;
  for (const Merge& merge : plan.merges)
    if (merge.binding >= 0 && placement_.spread(merge.binding) == nullptr) merges.push_back(&merge);
  if (merges.empty()) return {};

  Message own;
  for (const Merge* merge : merges)
    for (int local = 0; local < deal_.localCount(); ++local)
      if (writes(local, writer)) placement_.replica(merge->binding).send(local, *merge, own);
  stats_.bytesSent += static_cast<int64_t>(own.size()) * (deal_.count() - 1);
  stats_.messages += deal_.transport->size() - 1;
  std::vector<Message> all = deal_.transport->allGather(own);
  std::vector<std::pair<int, Message*>> senders;
  for (int partition = 0; partition < deal_.count(); ++partition)
    if (writer == everyone || writer == partition)
      senders.emplace_back(partition, &all[deal_.rankOf[partition]]);
  Shortage shortage;
  for (const Merge* merge : merges)
    if (const int64_t items = placement_.replica(merge->binding).receive(*merge, senders))
      shortage = {merge->binding, items};
  return shortage;
}

std::vector<RowSet>* Exchanges::touched(const ExchangePlan& plan, int binding) {
  const int graph = call_.binding(binding).layout;
  if (std::count(plan.activated.begin(), plan.activated.end(), graph) == 0) return nullptr;
  std::vector<RowSet>& sets = touched_[graph];
  for (auto local = static_cast<int>(sets.size()); local < deal_.localCount(); ++local)
    sets.emplace_back(placement_.distribution(graph)->layout(local).shape.slots);
  return &sets;
}

void Exchanges::deliver(Post& post) {
  const Post::Traffic traffic = post.deliver();
  stats_.bytesSent += traffic.bytes;
  stats_.messages += traffic.messages;
}

void Exchanges::reduce(const ExchangePlan& plan, int writer) {
  const auto spreadOf = [&](const Merge& merge) {
    return merge.binding >= 0 ? placement_.spread(merge.binding) : nullptr;
  };
  Post post(deal_);
  for (const Merge& merge : plan.merges)
    if (Spread* spread = spreadOf(merge)) spread->sendMirrors(post, writer);
  deliver(post);
  for (const Merge& merge : plan.merges)
    if (Spread* spread = spreadOf(merge)) spread->receiveMirrors(post, merge, touched(plan, merge.binding));
}

void Exchanges::broadcast(const ExchangePlan& plan, const std::function<void()>& meanwhile) {
  Post post(deal_);
  for (const int binding : plan.broadcasts) placement_.spread(binding)->sendOwned(post);
  // MPI moves large messages only while this thread is in it.
  std::future<void> work = meanwhile ? std::async(std::launch::async, meanwhile) : std::future<void>();
  deliver(post);
  if (meanwhile) work.get();
  for (const int binding : plan.broadcasts)
    placement_.spread(binding)->receiveOwned(post, touched(plan, binding));
}

std::vector<bool> Exchanges::fillInboxes(const ExchangePlan& plan) {
  std::vector<bool> any(deal_.localCount());
  for (const int graph : plan.activated)
    for (int local = 0; local < deal_.localCount(); ++local) {
      DeviceArray& inbox = placement_.inbox(graph, local);
      auto* bag = reinterpret_cast<fal_bag*>(inbox.data());
      int32_t* next = FAL_ITEMS(int32_t, bag);
      std::vector<uint64_t>& words = touched_.at(graph)[local].words();
      const size_t first = placement_.distribution(graph)->layout(local).firstExchanged() / 64;
      forEachBit(words.data() + first, words.size() - first,
                 [&](size_t row) { *next++ = static_cast<int32_t>(first * 64 + row); });
      std::fill(words.begin() + static_cast<ptrdiff_t>(first), words.end(), 0);
      bag->size = static_cast<uint>(next - FAL_ITEMS(int32_t, bag));
      inbox.wrote(0, sizeof(fal_bag) + bag->size * sizeof(int32_t));
      if (bag->size > 0) any[local] = true;
    }
  return any;
}

}  // namespace fal::rt
