// A radix sort in two steps that each stay in the cache: every block is ordered by bucket (a range of
// sources), and then every bucket collects its runs from all blocks. No step needs an atomic operation.
#include "runtime/graph/builder.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "runtime/base/parallel.h"
#include "runtime/graph/weights.h"

namespace fal::rt {
namespace {

/// A block in descending order of bucket, so that the buckets that are done can be cut off its end.
struct BucketedBlock {
  /// The sources have become 16-bit places in their bucket.
  EdgeBlock edges;
  /// Bucket `b` runs from `bounds[b + 1]` up to `bounds[b]`.
  std::vector<uint32_t> bounds;

  uint16_t* places() const { return static_cast<uint16_t*>(edges.sources.memory().data()); }

  void keep(size_t count, size_t weightSize) {
    edges.sources.shrink((count + 1) / 2);
    edges.targets.shrink(count);
    edges.weights.shrink(count * weightSize);
  }
};

class Grouping {
 public:
  Grouping(int32_t points, size_t weightSize, size_t blocks)
      : points_(static_cast<size_t>(points)), weightSize_(weightSize), blocks_(blocks) {
    const size_t mostBuckets = blocks > 1 ? 512 : 1;
    while (shift_ < 16 && (points_ >> shift_) >= mostBuckets) ++shift_;
    buckets_ = (points_ >> shift_) + 1;
  }

  void add(size_t index, EdgeBlock edges) {
    BucketedBlock& block = blocks_[index];
    const size_t count = edges.targets.size();
    const std::vector<uint32_t> sources(edges.sources.begin(), edges.sources.end());
    const std::vector<uint32_t> targets(edges.targets.begin(), edges.targets.end());
    const WeightView weights(edges.weights, weightSize_);
    std::vector<char> weightCopy(weights[0], weights[count]);
    const WeightView oldWeights(weightCopy.data(), weightSize_);
    block.edges = std::move(edges);

    const unsigned shift = shift_;
    block.bounds.resize(buckets_ + 1);
    for (const uint32_t source : sources) ++block.bounds[source >> shift];
    std::partial_sum(block.bounds.rbegin(), block.bounds.rend(), block.bounds.rbegin());
    std::vector<uint32_t> next(block.bounds.begin() + 1, block.bounds.end());
    uint16_t* places = block.places();
    uint32_t* newTargets = block.edges.targets.data();
    for (size_t i = 0; i < count; ++i) {
      const uint32_t at = next[sources[i] >> shift]++;
      places[at] = static_cast<uint16_t>(sources[i] & ((1U << shift) - 1));
      newTargets[at] = targets[i];
      weights.set(at, oldWeights[i]);
    }
    block.keep(count, weightSize_);
  }

  Adjacency collect() {
    std::vector<size_t> starts(buckets_ + 1);
    for (const BucketedBlock& block : blocks_) {
      for (size_t b = 0; b <= buckets_; ++b) starts[b] += block.bounds[0] - block.bounds[b];
    }
    const size_t edges = starts.back();
    Adjacency result{HostArray<int64_t>(points_ + 1), HostArray<int32_t>(edges), {}};
    if (weightSize_ > 0) result.weights = Memory(edges * weightSize_);

    // In waves, with the blocks cut back after each, so that the edges are never all held twice.
    const size_t waveEdges = std::max(edges / 4, size_t{1} << 20);
    for (size_t first = 0, last = 0; first < buckets_; first = last) {
      while (last < buckets_ && starts[last] - starts[first] < waveEdges) ++last;
      parallelFor(last - first, [&](size_t i) { collectBucket(first + i, starts[first + i], result); });
      for (BucketedBlock& block : blocks_) block.keep(block.bounds[last], weightSize_);
    }
    result.offsets[points_] = static_cast<int64_t>(edges);
    return result;
  }

 private:
  /// One block's edges of one bucket.
  struct Run {
    const uint16_t* places;
    const uint32_t* targets;
    const char* weights;
    size_t count;
  };

  static void prefetch(const void* start, size_t bytes) {
    for (size_t at = 0; at < std::min<size_t>(bytes, 1024); at += 64)
      __builtin_prefetch(static_cast<const char*>(start) + at);
  }

  void collectBucket(size_t bucket, size_t start, const Adjacency& result) const {
    const size_t firstPoint = bucket << shift_;
    std::vector<size_t> next(std::min(points_ - firstPoint, size_t{1} << shift_));
    std::vector<Run> runs;
    runs.reserve(blocks_.size());
    for (const BucketedBlock& block : blocks_) {
      const size_t begin = block.bounds[bucket + 1];
      if (begin == block.bounds[bucket]) continue;
      runs.push_back({block.places() + begin, block.edges.targets.data() + begin,
                      WeightView(block.edges.weights, weightSize_)[begin], block.bounds[bucket] - begin});
    }
    // Runs are too short for the processor to notice them in time.
    const auto later = [&](size_t r) -> const Run& { return runs[std::min(r + 2, runs.size() - 1)]; };
    for (size_t r = 0; r < runs.size(); ++r) {
      prefetch(later(r).places, later(r).count * sizeof(uint16_t));
      const Run run = runs[r];
      for (size_t i = 0; i < run.count; ++i) ++next[run.places[i]];
    }
    std::exclusive_scan(next.begin(), next.end(), next.begin(), start);
    std::copy(next.begin(), next.end(), result.offsets.begin() + firstPoint);

    int32_t* ends = result.ends.data();
    const WeightView weights(result.weights, weightSize_);
    for (size_t r = 0; r < runs.size(); ++r) {
      prefetch(later(r).places, later(r).count * sizeof(uint16_t));
      prefetch(later(r).targets, later(r).count * sizeof(uint32_t));
      const Run run = runs[r];
      for (size_t i = 0; i < run.count; ++i) {
        const size_t at = next[run.places[i]]++;
        ends[at] = static_cast<int32_t>(run.targets[i]);
        weights.set(at, run.weights + i * weights.size);
      }
    }
  }

  size_t points_;
  size_t weightSize_;
  unsigned shift_ = 0;
  size_t buckets_ = 0;
  std::vector<BucketedBlock> blocks_;
};

/// Sorts the neighbours of one point after another, stably and without a branch that depends on them.
class NeighbourSorter {
 public:
  void sort(int32_t* ends, WeightView weights, size_t count) {
    if (std::is_sorted(ends, ends + count)) return;
    if (ends_.size() < count) {
      ends_.resize(count);
      weights_.resize(count * weights.size);
    }
    Run from{ends, weights};
    Run to{ends_.data(), WeightView(weights_.data(), weights.size)};
    if (count <= 64) {
      placeByRank(from, to, count);
      std::swap(from, to);
    } else {
      const auto largest = static_cast<uint32_t>(*std::max_element(ends, ends + count));
      // Wider digits save a pass where the list is long enough to pay for their counters.
      const unsigned bits = 32 - __builtin_clz(largest);
      const unsigned widest = count < 512 ? 8 : widestDigit;
      const unsigned passes = (bits + widest - 1) / widest;
      const unsigned width = (bits + passes - 1) / passes;
      for (unsigned shift = 0; shift < bits; shift += width) {
        placeByDigit(from, to, count, shift, width);
        std::swap(from, to);
      }
    }
    if (from.ends == ends) return;
    std::copy_n(from.ends, count, ends);
    std::copy(from.weights[0], from.weights[count], weights[0]);
  }

 private:
  static constexpr unsigned widestDigit = 11;

  struct Run {
    int32_t* ends;
    WeightView weights;
  };

  static void placeByRank(Run from, Run to, size_t count) {
    // Whole vectors are compared, with padding that is less than nothing.
    constexpr size_t lanes = 8;
    std::array<int32_t, 64 + lanes> padded;  // NOLINT(*-member-init): filled as far as it is read
    std::fill_n(std::copy_n(from.ends, count, padded.begin()), lanes, INT32_MAX);
    const size_t paddedCount = (count + lanes - 1) / lanes * lanes;
    std::array<uint8_t, 64> ties{};
    for (size_t i = 0; i < count; ++i) {
      uint32_t less = 0;
#pragma omp simd reduction(+ : less)
      for (size_t j = 0; j < paddedCount; ++j) less += padded[j] < padded[i] ? 1 : 0;
      const size_t at = less + ties[less]++;
      to.ends[at] = padded[i];
      to.weights.set(at, from.weights[i]);
    }
  }

  static void placeByDigit(Run from, Run to, size_t count, unsigned shift, unsigned width) {
    const uint32_t digits = 1U << width;
    const auto digit = [&](size_t i) {
      return (static_cast<uint32_t>(from.ends[i]) >> shift) & (digits - 1);
    };
    std::array<size_t, 1U << widestDigit> next;  // NOLINT(*-member-init): filled as far as it is read
    std::fill_n(next.begin(), digits, 0);
    for (size_t i = 0; i < count; ++i) ++next[digit(i)];
    std::exclusive_scan(next.begin(), next.begin() + digits, next.begin(), size_t{0});
    for (size_t i = 0; i < count; ++i) {
      const size_t at = next[digit(i)]++;
      to.ends[at] = from.ends[i];
      to.weights.set(at, from.weights[i]);
    }
  }

  std::vector<int32_t> ends_;
  std::vector<char> weights_;
};

}  // namespace

EdgeBlock blockFor(size_t edges, size_t weightSize) {
  return {HostArray<uint32_t>(edges), HostArray<uint32_t>(edges),
          weightSize > 0 ? Memory(edges * weightSize) : Memory()};
}

size_t edgesPerBlock(size_t edges) { return std::max<size_t>(1 << 17, edges / 2048); }

EdgeBlock withReverses(const EdgeBlock& block, size_t weightSize) {
  EdgeBlock both = blockFor(2 * block.sources.size(), weightSize);
  const WeightView from(block.weights, weightSize);
  const WeightView to(both.weights, weightSize);
  size_t count = 0;
  for (size_t i = 0; i < block.sources.size(); ++i) {
    const auto add = [&](uint32_t source, uint32_t target) {
      both.sources[count] = source;
      both.targets[count] = target;
      to.set(count++, from[i]);
    };
    add(block.sources[i], block.targets[i]);
    if (block.sources[i] != block.targets[i]) add(block.targets[i], block.sources[i]);
  }
  both.sources.shrink(count);
  both.targets.shrink(count);
  return both;
}

Adjacency groupBySource(int32_t points, size_t weightSize, size_t blocks,
                        const std::function<EdgeBlock(size_t)>& block) {
  Grouping grouping(points, weightSize, blocks);
  parallelFor(blocks, [&](size_t i) { grouping.add(i, block(i)); });
  return grouping.collect();
}

void sortNeighbours(Adjacency& adjacency, size_t weightSize) {
  const WeightView weights(adjacency.weights, weightSize);
  parallelPoints(adjacency, [&](int32_t first, int32_t last) {
    NeighbourSorter sorter;
    for (int32_t p = first; p < last; ++p) {
      const int64_t begin = adjacency.offsets[p];
      sorter.sort(adjacency.ends.data() + begin, WeightView(weights[begin], weightSize),
                  adjacency.offsets[p + 1] - begin);
    }
  });
}

Adjacency sortedLists(int32_t points, size_t weightSize, size_t count,
                      const std::function<void(size_t, EdgeBlock&)>& fill) {
  const size_t step = edgesPerBlock(count);
  Adjacency lists = groupBySource(points, weightSize, (count + step - 1) / step, [&](size_t index) {
    EdgeBlock block = blockFor(std::min(step, count - index * step), weightSize);
    fill(index * step, block);
    return block;
  });
  sortNeighbours(lists, weightSize);
  return lists;
}

}  // namespace fal::rt
