// Pivot j is the sum of L(j, l) U(l, j), whose factors lie on different members. No multiplier is above 1, so
// U's column alone bounds the terms. Only where that leaves a doubt are row and column brought together.
#include "stdlib/dense/intrinsics/lu/pivots.h"

#include <cmath>

#include "stdlib/dense/intrinsics/lu/triangles.h"
#include "stdlib/dense/team/blocks.h"

namespace fal::rt::dense {
namespace {

/// A small matrix that every rank gets from the devices.
class Findings {
 public:
  Findings(const Engine& engine, long rows, long columns)
      : memory_(engine.bytesOf(rows, columns)),
        place_(Place::onHost(
            Place::everyRank, between(0, rows), between(0, columns),
            {static_cast<char*>(memory_.data()), engine.bytesOf(1, columns), engine.bytesOf(1, 1)})) {}

  const Place& place() const { return place_; }
  double at(long i, long j) const {
    const void* const value = place_.host.from(i, j).values;
    return place_.host.valueBytes == sizeof(float) ? *static_cast<const float*>(value)
                                                   : *static_cast<const double*>(value);
  }

 private:
  Memory memory_;
  Place place_;
};

/// Two rows for each of the grid's: its part of each column's sum, and the pivots that it has.
Findings measureColumns(Team& team, Courier& courier, const Tiling& tiling, const Views& factors) {
  const auto& [grid, down, across] = tiling;
  Views measures(team.size());
  for (const int member : team.own()) {
    std::vector<cl_int2> blocks;
    for (long block = 0; block < across.blocks(); ++block)
      if (across.ownerOf(block) == grid.columnOf[member])
        blocks.push_back({{static_cast<cl_int>(down.before(grid.rowOf[member], down.startOf(block))),
                           tiling.diagonalOwner(block) == member ? 1 : 0}});
    Engine& engine = team.engineOf(member);
    measures[member] = engine.allocate(2, tiling.columnsOf(member));
    engine.launch(Family::Lu, "measure_columns", static_cast<long>(blocks.size()), factors[member],
                  tiling.columnsOf(member), static_cast<cl_int>(across.width()), engine.table(blocks),
                  measures[member].buffer);
  }
  Places sources;
  for (int member = 0; member < team.size(); ++member)
    sources.push_back(Place::on(member, between(2L * grid.rowOf[member], 2L * grid.rowOf[member] + 2),
                                across.runsOf(grid.columnOf[member]), measures[member]));
  Findings findings(team.engine(), 2L * grid.rows(), across.size());
  courier.move(sources, {findings.place()});
  return findings;
}

/// Judges blocks of pivots by their exact sums.
class Judge {
 public:
  Judge(Team& team, Courier& courier, const Tiling& tiling, const Views& factors)
      : team_(team), courier_(courier), tiling_(tiling), factors_(factors), rooms_(team.size()) {}

  void examine(long block) {
    const long first = tiling_.down.startOf(block);
    const long last = tiling_.down.startOf(block + 1);
    const int member = tiling_.diagonalOwner(block);
    Room room = team_.isHere(member) ? roomOn(member) : Room();
    if (team_.size() == 1) {
      room.rows = factors_[member].from(first, 0);
      room.columns = factors_[member].from(0, first);
    } else {
      courier_.move(placesOf(tiling_, factors_),
                    {Place::on(member, between(first, last), between(0, last), room.rows),
                     Place::on(member, between(0, last), between(first, last), room.columns)});
    }
    if (team_.isHere(member)) {
      Engine& engine = team_.engineOf(member);
      const cl_int columns = engine.gpu() ? columnsOfTask(engine) : 32;
      engine.launch(Family::Lu, "judge_pivots", ceiling(last - first, columns), room.rows, room.columns,
                    first, last - first, columns, Real{engine.pivotTolerance()}, room.verdicts.buffer);
    }
    const Findings verdicts(team_.engine(), 1, last - first);
    courier_.move({Place::on(member, between(0, 1), between(0, last - first), room.verdicts)},
                  {verdicts.place()});
    for (long j = first; j < last; ++j) {
      const double verdict = verdicts.at(0, j - first);
      if (verdict == static_cast<double>(DENSE_SOUND)) continue;
      courier_.drain();
      if (verdict == static_cast<double>(DENSE_NOT_FINITE))
        fail(team_.site(),
             fmt::format("the pivot of column {}, counted from 0, is infinite or not a number", j));
      fail(team_.site(),
           fmt::format("the matrix is singular to working precision: the pivot of column {}, counted "
                       "from 0, is only rounding error",
                       j));
    }
  }

 private:
  struct Room {
    View rows, columns, verdicts;
  };

  const Room& roomOn(int member) {
    Room& room = rooms_[member];
    if (room.verdicts.buffer.get() != nullptr) return room;
    Engine& engine = team_.engineOf(member);
    const long n = team_.size() == 1 ? 0 : tiling_.down.size();
    const long width = tiling_.down.width();
    return room = {engine.allocate(width, n), engine.allocate(n, width), engine.allocate(1, width)};
  }

  Team& team_;
  Courier& courier_;
  const Tiling& tiling_;
  const Views& factors_;
  std::vector<Room> rooms_;
};

}  // namespace

void refuseWeakPivots(Team& team, Courier& courier, const Tiling& tiling, const Views& factors) {
  const Findings measures = measureColumns(team, courier, tiling, factors);
  Judge judge(team, courier, tiling, factors);
  for (long block = 0; block < tiling.down.blocks(); ++block) {
    bool clear = true;
    for (long j = tiling.down.startOf(block); j < tiling.down.startOf(block + 1); ++j) {
      double sum = 0;
      for (long row = 0; row < tiling.grid.rows(); ++row) sum += measures.at(2 * row, j);
      const double pivot = measures.at(2L * tiling.down.ownerOf(block) + 1, j);
      clear = clear && std::isfinite(pivot) && pivot > team.engine().pivotTolerance() * sum;
    }
    if (!clear) judge.examine(block);
  }
}

}  // namespace fal::rt::dense
