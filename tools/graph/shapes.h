// The benchmark's graphs. Each edge is a function of the seed and its number, whatever the number of threads.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fal {

/// SplitMix64.
class Random {
 public:
  Random(uint64_t seed, uint64_t stream) : state_(mix(mix(seed) + stream)) {}
  uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15); }
  int32_t below(int32_t limit) { return static_cast<int32_t>((next() >> 32) * limit >> 32); }
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  static uint64_t mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
  }

  uint64_t state_;
};

struct Link {
  int32_t from = 0;
  int32_t to = 0;
};

/// The links may hold loops and repeats, which are dropped later.
struct Shape {
  std::vector<Link> links;
  bool directed = false;
  int32_t heaviest = 255;
};

void shuffleIds(std::vector<Link>& links, int scale, uint64_t seed);

/// A graph of 2^scale points. Throws rt::Error for an unknown name.
Shape makeShape(const std::string& name, int scale, uint64_t seed);

}  // namespace fal
