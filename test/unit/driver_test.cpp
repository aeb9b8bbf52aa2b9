#include <algorithm>
#include <catch2/catch.hpp>
#include <cstring>
#include <random>

#include "runtime/device/kernel_source.h"
#include "runtime/driver/failure.h"
#include "runtime/kernels/layout.h"
#include "runtime/storage/tiles.h"

namespace fal::rt {
namespace {

TEST_CASE("tiles hold every edge once, in the tile of its two blocks") {
  const int32_t points = GENERATE(1, 1023, 1024, 1025, 5000);
  constexpr int shift = 10;
  std::mt19937 random(points);
  std::vector<int64_t> offsets = {0};
  std::vector<int32_t> ends;
  std::vector<std::pair<int64_t, int64_t>> expected;
  for (int32_t p = 0; p < points; ++p) {
    for (auto degree = random() % 6; degree > 0; --degree)
      expected.emplace_back(p, ends.emplace_back(static_cast<int32_t>(random() % points)));
    offsets.push_back(static_cast<int64_t>(ends.size()));
  }

  const Tiles tiles = makeTiles(points, offsets.data(), 0, ends.data(), shift);
  const int64_t blocks = ((points - 1) >> shift) + 1;
  std::vector<std::pair<int64_t, int64_t>> found;
  for (int64_t tile = 0; tile < blocks * blocks; ++tile)
    for (int64_t e = tiles.bounds[tile]; e < tiles.bounds[tile + 1]; ++e)
      found.emplace_back(((tile / blocks) << shift) + (tiles.edges[e] & 0xffffU),
                         ((tile % blocks) << shift) + (tiles.edges[e] >> 16U));
  std::sort(expected.begin(), expected.end());
  std::sort(found.begin(), found.end());
  CHECK(found == expected);
}

TEST_CASE("a block of sums fits the cache, and offsets fit 16 bits") {
  CHECK(tileShift(1 << 22, sizeof(float), 2, 512 << 10) == 16);
  CHECK(tileShift(1 << 22, sizeof(double), 2, 256 << 10) == 15);
  CHECK(tileShift(1 << 22, sizeof(float), 64, 512 << 10) == 13);
  CHECK(tileShift(INT32_MAX, sizeof(double), 2, 512 << 10) == 16);
  CHECK(tileShift(0, sizeof(float), 2, 512 << 10) == 10);
}

TEST_CASE("a kernel's failure is worded from its site and operands") {
  const double real = 2.5;
  int64_t operands[] = {-7, 0, 4, 12};
  std::memcpy(&operands[1], &real, sizeof real);
  CHECK_THROWS_WITH(failAt({"a.fal:3:9", "%lld, %.2f, 100%% and %*lld"}, operands),
                    "a.fal:3:9: -7, 2.50, 100% and   12");
}

TEST_CASE("skeletons are included to any depth, and only the runtime's own") {
  const std::string source = withSkeletons("before\n#include \"frontier.cl\"\nafter");
  CHECK_THAT(source, Catch::StartsWith("before\n") && Catch::EndsWith("\nafter") &&
                         Catch::Contains("FAL_STAGE(pull)"));
  CHECK_THAT(source, !Catch::Contains("#include"));
  CHECK_THROWS_WITH(withSkeletons("#include \"other.cl\"\n"), Catch::Contains("other.cl"));
}

TEST_CASE("what workers contend for lies on cache lines of its own") {
  constexpr size_t line = 128;
  CHECK(offsetof(fal_control, cursor) == line);
  CHECK(offsetof(fal_control, position) == 2 * line);
  CHECK(offsetof(fal_control, failure) == 3 * line);
  for (const size_t size : {sizeof(fal_control), sizeof(fal_frontier), sizeof(fal_tally), sizeof(fal_bag)})
    CHECK(size % line == 0);
}

}  // namespace
}  // namespace fal::rt
