#include "stdlib/dense/team/tiling.h"

#include <catch2/catch.hpp>

namespace fal::rt::dense {

TEST_CASE("a grid suits the matrix's shape") {
  const auto shape = [](size_t members, long rows, long columns) {
    const Grid grid = gridFor(std::vector<double>(members, 1), rows, columns);
    return std::pair(grid.rows(), grid.columns());
  };
  CHECK(shape(2, 1000, 1000) == std::pair(1, 2));
  CHECK(shape(4, 1000, 1000) == std::pair(2, 2));
  CHECK(shape(7, 1000, 1000) == std::pair(1, 7));
  CHECK(shape(12, 1000, 1000) == std::pair(3, 4));
  CHECK(shape(4, 100000, 200) == std::pair(4, 1));
}

TEST_CASE("each member's blocks follow its speed") {
  // One fast device would hold a square grid to the pace of the others in its row and column.
  for (const auto& [speeds, rows] :
       {std::pair<std::vector<double>, int>{{1, 6, 2, 3}, 2}, {{2, 2, 6, 2}, 1}}) {
    constexpr long n = 24000;
    const Tiling tiling = tilingFor(speeds, n, n, 240);
    CHECK(tiling.grid.rows() == rows);
    for (int member = 0; member < 4; ++member) {
      const auto share = static_cast<double>(tiling.rowsOf(member) * tiling.columnsOf(member)) / n / n;
      CHECK(share == Approx(speeds[member] / 12).margin(0.01));
    }
  }
}

}  // namespace fal::rt::dense
