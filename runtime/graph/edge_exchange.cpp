#include "runtime/graph/edge_exchange.h"

#include <algorithm>
#include <utility>

#include "runtime/base/parallel.h"
#include "runtime/graph/weights.h"

namespace fal::rt {
namespace {

/// The edges travel in rounds, so that only a part of them is ever held twice.
constexpr int64_t mostRounds = 16;

/// The arrays in one message.
struct Parcel {
  uint32_t* sources;
  uint32_t* targets;
  WeightView weights;

  Parcel(const Message& message, size_t count, size_t weightSize)
      : sources(static_cast<uint32_t*>(static_cast<void*>(message.data() + sizeof count))),
        targets(sources + count),
        weights(targets + count, weightSize) {}
};

std::vector<Message> sortedByOwner(const std::vector<int32_t>& firstPoints,
                                   const std::vector<EdgeBlock>& blocks, size_t weightSize) {
  const size_t ranks = firstPoints.size() - 1;
  const auto ownerOf = [&](uint32_t point) {
    // Without branches, which shuffled edges would mispredict.
    size_t owner = 0;
    for (size_t span = ranks; span > 1; span -= span / 2) {
      owner += static_cast<uint32_t>(firstPoints[owner + span / 2]) <= point ? span / 2 : 0;
    }
    return owner;
  };
  std::vector<std::vector<size_t>> places(blocks.size());
  parallelFor(blocks.size(), [&](size_t b) {
    places[b].resize(ranks);
    for (const uint32_t source : blocks[b].sources) ++places[b][ownerOf(source)];
  });
  std::vector<Message> messages(ranks);
  std::vector<Parcel> parcels;
  for (size_t to = 0; to < ranks; ++to) {
    size_t count = 0;
    for (std::vector<size_t>& place : places) count += std::exchange(place[to], count);
    messages[to].put(count);
    messages[to].extend<char>(count * (2 * sizeof(uint32_t) + weightSize));
    parcels.emplace_back(messages[to], count, weightSize);
  }
  parallelFor(blocks.size(), [&](size_t b) {
    const EdgeBlock& block = blocks[b];
    const WeightView weights(block.weights, weightSize);
    for (size_t i = 0; i < block.sources.size(); ++i) {
      const size_t owner = ownerOf(block.sources[i]);
      const size_t at = places[b][owner]++;
      parcels[owner].sources[at] = block.sources[i];
      parcels[owner].targets[at] = block.targets[i];
      parcels[owner].weights.set(at, weights[i]);
    }
  });
  return messages;
}

void unpack(Message message, size_t weightSize, std::vector<EdgeBlock>& blocks) {
  const auto count = message.take<size_t>();
  const Parcel parcel(message, count, weightSize);
  const size_t step = std::max<size_t>(1 << 17, count / 64);
  for (size_t begin = 0; begin < count; begin += step) {
    const size_t length = std::min(step, count - begin);
    const EdgeBlock& block = blocks.emplace_back(blockFor(length, weightSize));
    std::copy_n(parcel.sources + begin, length, block.sources.begin());
    std::copy_n(parcel.targets + begin, length, block.targets.begin());
    std::copy_n(parcel.weights[begin], length * weightSize, static_cast<char*>(block.weights.data()));
  }
}

}  // namespace

Adjacency groupAtOwners(Team& team, int32_t points, size_t weightSize, size_t blocks,
                        const std::function<EdgeBlock(size_t)>& block) {
  if (team.alone()) return groupBySource(points, weightSize, blocks, block);
  const auto rounds = static_cast<size_t>(std::min(mostRounds, team.max(static_cast<int64_t>(blocks))));
  std::vector<std::vector<EdgeBlock>> bySender(team.size());
  for (size_t round = 0; round < rounds; ++round) {
    const size_t first = blocks * round / rounds;
    std::vector<EdgeBlock> outgoing(blocks * (round + 1) / rounds - first);
    parallelFor(outgoing.size(), [&](size_t i) { outgoing[i] = block(first + i); });
    std::vector<Message> messages = sortedByOwner(team.firstPoints(), outgoing, weightSize);
    outgoing.clear();
    messages = team.allToAll(std::move(messages));
    parallelFor(messages.size(),
                [&](size_t from) { unpack(std::move(messages[from]), weightSize, bySender[from]); });
  }
  std::vector<EdgeBlock> received;
  for (auto& sent : bySender) std::move(sent.begin(), sent.end(), std::back_inserter(received));
  return groupBySource(points, weightSize, received.size(), [&](size_t i) { return std::move(received[i]); });
}

}  // namespace fal::rt
