#include "stdlib/dense/team/tiling.h"

#include <cmath>
#include <numeric>

namespace fal::rt::dense {
namespace {

/// The part of the members' speed that a grid must put to use. One row of them always uses all.
constexpr double leastUse = 0.9;

double sumOf(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

/// Members of like speed share a column. Each share is as large as the busiest of its members allows, so the
/// product of the sums of the shares is the grid's speed.
Grid arranged(const std::vector<double>& speeds, int rows) {
  std::vector<int> order(speeds.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return speeds[a] > speeds[b]; });
  Grid grid = {order, order, std::vector<double>(rows, HUGE_VAL), {}};
  for (size_t place = 0; place < order.size(); ++place) {
    const int member = order[place];
    const int row = grid.rowOf[member] = static_cast<int>(place) % rows;
    grid.columnOf[member] = static_cast<int>(place) / rows;
    if (row == 0) grid.columnShares.push_back(speeds[member]);
    grid.rowShares[row] = std::min(grid.rowShares[row], speeds[member] / grid.columnShares.back());
  }
  return grid;
}

}  // namespace

void append(Runs& runs, const Run& run) {
  if (run.count <= 0) return;
  if (!runs.empty() && runs.back().first + runs.back().count == run.first &&
      runs.back().at + runs.back().count == run.at)
    runs.back().count += run.count;
  else
    runs.push_back(run);
}

Runs between(long first, long last, long at) {
  Runs runs;
  append(runs, {first, last - first, at});
  return runs;
}

Runs common(const Runs& own, const Runs& other) {
  Runs both;
  for (auto a = own.begin(), b = other.begin(); a != own.end() && b != other.end();) {
    const long first = std::max(a->first, b->first);
    const long last = std::min(a->first + a->count, b->first + b->count);
    append(both, {first, last - first, a->at + first - a->first});
    ++(last == a->first + a->count ? a : b);
  }
  return both;
}

long countOf(const Runs& runs) {
  return std::accumulate(runs.begin(), runs.end(), 0L,
                         [](long sum, const Run& run) { return sum + run.count; });
}

int Grid::memberAt(int row, int column) const {
  int member = 0;
  while (rowOf[member] != row || columnOf[member] != column) ++member;
  return member;
}

Grid gridFor(const std::vector<double>& speeds, long rows, long columns) {
  // A member receives a strip as tall as its rows and one as wide as its columns.
  const auto traffic = [&](const Grid& grid) { return rows * grid.columns() + columns * grid.rows(); };
  Grid best = arranged(speeds, 1);
  for (size_t height = 2; height <= speeds.size(); ++height) {
    if (speeds.size() % height != 0) continue;
    Grid grid = arranged(speeds, static_cast<int>(height));
    if (traffic(grid) < traffic(best) &&
        sumOf(grid.rowShares) * sumOf(grid.columnShares) >= leastUse * sumOf(speeds))
      best = std::move(grid);
  }
  return best;
}

// From the last block backwards, so that what remains at each step of LU is shared by speed too.
Axis::Axis(long size, long width, const std::vector<double>& shares)
    : size_(size), width_(width), owners_(ceiling(size, width)), owned_(shares.size()) {
  std::vector<double> dealt(shares.size());
  for (long block = blocks() - 1; block >= 0; --block) {
    const auto loadOf = [&](int owner) {
      return (dealt[owner] + static_cast<double>(widthOf(block))) / shares[owner];
    };
    int& chosen = owners_[block];
    for (int owner = 1; owner < static_cast<int>(shares.size()); ++owner)
      if (loadOf(owner) < loadOf(chosen)) chosen = owner;
    dealt[chosen] += static_cast<double>(widthOf(block));
  }
  for (long block = 0; block < blocks(); ++block) owned_[owners_[block]].push_back(block);
}

long Axis::before(int owner, long index) const {
  const std::vector<long>& own = owned_[owner];
  const auto next = std::lower_bound(own.begin(), own.end(), index / width_);
  return (next - own.begin()) * width_ + (next != own.end() && *next == index / width_ ? index % width_ : 0);
}

Runs Axis::runsOf(int owner, long first, long last, long at) const {
  Runs runs;
  for (const long block : owned_[owner]) {
    const long from = std::max(startOf(block), first);
    const long count = std::max(std::min(startOf(block + 1), last) - from, 0L);
    append(runs, {from, count, at});
    at += count;
  }
  return runs;
}

Tiling Tiling::transposed() const {
  return {{grid.columnOf, grid.rowOf, grid.columnShares, grid.rowShares}, across, down};
}

bool Tiling::operator==(const Tiling& other) const {
  return std::tie(grid.rowOf, grid.columnOf, down, across) ==
         std::tie(other.grid.rowOf, other.grid.columnOf, other.down, other.across);
}

Tiling tilingFor(const std::vector<double>& speeds, long rows, long columns, long widest) {
  const Grid grid = gridFor(speeds, rows, columns);
  const auto axis = [&](long size, const std::vector<double>& shares) {
    const long width = roundUp(size / (8L * std::max(grid.rows(), grid.columns())), widthStep);
    return Axis(size, std::clamp(width, widthStep, widest), shares);
  };
  return {grid, axis(rows, grid.rowShares), axis(columns, grid.columnShares)};
}

}  // namespace fal::rt::dense
