#include <catch2/catch.hpp>
#include <limits>
#include <numeric>
#include <random>

#include "runtime/partition/merging.h"
#include "runtime/partition/partitions.h"

namespace fal::rt {
namespace {

TEST_CASE("changed rows arrive whole, whatever their number and size") {
  const size_t rows = GENERATE(0, 1, 63, 64, 1000);
  const size_t rowBytes = GENERATE(1, 4, 8, 12);
  const unsigned oneIn = GENERATE(1, 3, 100);
  std::mt19937 random(rows + oneIn);
  std::vector<char> before(rows * rowBytes, 'a');
  std::vector<char> now = before;
  for (size_t row = 0; row < rows; ++row)
    if (random() % oneIn == 0)
      now[row * rowBytes + random() % rowBytes] = static_cast<char>('b' + random() % 9);

  Message message;
  putChanges(message, differingRows(now.data(), before.data(), rows, rowBytes), now.data(), rowBytes);
  Changes(message, rows, rowBytes).storeIn(before.data());
  CHECK(before == now);
  CHECK(message.atEnd());
}

TEST_CASE("changes take the smallest of a list, a bitmap and a run, and one value once") {
  constexpr size_t rows = 6400;
  constexpr size_t head = 8;
  std::vector<int32_t> values(rows);
  const auto bytesFor = [&](size_t every) {
    RowSet changed(rows);
    for (size_t row = 0; row < rows; row += every) changed.add(row);
    Message message;
    putChanges(message, changed, reinterpret_cast<const char*>(values.data()), sizeof(int32_t));
    return message.size();
  };
  CHECK(bytesFor(2) == head + rows / 8 + 8);
  std::iota(values.begin(), values.end(), 70000);
  CHECK(bytesFor(1) == head + rows * 2 + 8);
  for (int32_t& value : values) value = 70000 + value % 200;
  CHECK(bytesFor(1) == head + rows + 8);
  for (size_t row = 0; row < rows; ++row) values[row] = static_cast<int32_t>(row * 1000);
  CHECK(bytesFor(1) == head + rows * 4);
  CHECK(bytesFor(2) == head + rows / 8 + rows / 2 * 4);
  CHECK(bytesFor(100) == head + rows / 100 * 8);
}

TEMPLATE_TEST_CASE("close values arrive whole", "", uint32_t, uint64_t) {
  const TestType spread = GENERATE(255, 256, 65535, 65536);
  std::vector<TestType> values(21, std::numeric_limits<TestType>::max() - spread / 2);
  values[3] = std::numeric_limits<TestType>::max();
  values[20] = values[3] - spread;
  std::vector<TestType> copy(values.size());
  Message message;
  putChanges(message, RowSet::all(values.size()), reinterpret_cast<const char*>(values.data()),
             sizeof spread);
  Changes(message, values.size(), sizeof spread).storeIn(reinterpret_cast<char*>(copy.data()));
  CHECK(copy == values);
  CHECK(message.atEnd());
}

TEST_CASE("sums that partitions made apart are added once each") {
  const Site site = {"a.fal:1:1", "%lld + %lld"};
  const Merge merge = {GENERATE(Merge::Kind::Update, Merge::Kind::Partial),
                       0,
                       0,
                       0,
                       ScalarType::Int,
                       0,
                       Merge::Op::Add,
                       &site};
  const auto bytesOf = [](std::vector<int32_t>& values) { return reinterpret_cast<char*>(values.data()); };
  std::vector<int32_t> owner = {10, 20, INT32_MAX - 3};
  const auto add = [&](std::vector<int32_t> mirror, size_t row, int32_t amount) {
    const std::vector<int32_t> start = mirror;
    Draft draft;
    Message message;
    draft.begin(merge, bytesOf(mirror), 3, sizeof(int32_t));
    mirror[row] += amount;
    draft.end(message, bytesOf(mirror));
    CHECK(mirror == start);
    applyChanges(merge, Changes(message, 3, sizeof(int32_t)), bytesOf(owner), sizeof(int32_t));
  };
  const std::vector<int32_t> mirror = owner;
  add(mirror, 1, 5);
  add(mirror, 1, -7);
  add(mirror, 2, 2);
  CHECK(owner == std::vector<int32_t>{10, 18, INT32_MAX - 1});
  CHECK_THROWS_WITH(add(mirror, 2, 2), "a.fal:1:1: 2147483646 + 2");
}

TEST_CASE("shares follow speed, as far as memory allows") {
  using Catch::Matchers::Approx;
  CHECK_THAT(sharesBy({1, 3}, {9, 9}), Approx(std::vector{0.25, 0.75}));
  CHECK_THAT(sharesBy({1, 1, 6}, {9, 9, 0.5}), Approx(std::vector{0.25, 0.25, 0.5}));
  CHECK_THAT(sharesBy({1, 2, 6}, {9, 0.3, 0.5}), Approx(std::vector{0.2, 0.3, 0.5}));
  // If it cannot all fit, every device streams.
  CHECK_THAT(sharesBy({1, 3}, {0.1, 0.1}), Approx(std::vector{0.25, 0.75}));
}

}  // namespace
}  // namespace fal::rt
