// Solving with LU's factors, where they lie.
#include <algorithm>

#include "stdlib/dense/intrinsics/lu/pivots.h"
#include "stdlib/dense/intrinsics/lu/triangles.h"
#include "stdlib/dense/team/blocks.h"

namespace fal::rt::dense {
namespace {

/// Each member keeps the unknowns that go with its columns. For each block of them, a row of the grid
/// multiplies those that are known, and the owner of the diagonal adds the products up and solves.
class Substitution {
 public:
  Substitution(Team& team, Courier& courier, const Tiling& tiling, const Views& factors, long sides)
      : team_(team),
        courier_(courier),
        tiling_(tiling),
        factors_(factors),
        sides_(sides),
        unknowns_(team.size()),
        products_(team.size()) {
    for (const int member : team.own()) {
      unknowns_[member] = team.engineOf(member).allocate(tiling.columnsOf(member), sides);
      products_[member] = team.engineOf(member).allocate(productRows(tiling), sides);
    }
  }

  /// For a member's own product, or those that it receives.
  static long productRows(const Tiling& tiling) { return tiling.grid.columns() * tiling.down.width(); }

  void run(Dense& x) {
    Places all;
    Places firstRow;
    for (int member = 0; member < team_.size(); ++member) {
      all.push_back(unknownsOf(member, 0, x.rows()));
      if (tiling_.grid.rowOf[member] == 0) firstRow.push_back(all.back());
    }
    courier_.move({hostPlace(x, Place::everyRank)}, all);
    for (long block = 0; block < tiling_.down.blocks(); ++block) solveBlock(block, false);
    for (long block = tiling_.down.blocks() - 1; block >= 0; --block) solveBlock(block, true);
    // Some device may not have read its right-hand sides yet.
    courier_.drain();
    courier_.move(firstRow, {hostPlace(x, Place::everyRank)});
  }

 private:
  Place unknownsOf(int member, long first, long last) const {
    const int column = tiling_.grid.columnOf[member];
    return Place::on(member, tiling_.across.runsOf(column, first, last, tiling_.across.before(column, first)),
                     between(0, sides_), unknowns_[member]);
  }

  void solveBlock(long block, bool upper) {
    const auto& [grid, down, across] = tiling_;
    const long first = down.startOf(block);
    const long width = down.widthOf(block);
    const long top = down.before(down.ownerOf(block), first);
    const int owner = tiling_.diagonalOwner(block);
    Places products;
    for (int column = 0; column < grid.columns(); ++column) {
      const int member = grid.memberAt(down.ownerOf(block), column);
      const long from = upper ? across.before(column, first + width) : 0;
      const long known = (upper ? across.countOf(column) : across.before(column, first)) - from;
      if (known > 0 && team_.isHere(member)) {
        Engine& engine = team_.engineOf(member);
        engine.multiply(
            {width, sides_, known, -1, member == owner ? 1.0 : 0.0}, factors_[member].from(top, from),
            unknowns_[member].from(from, 0),
            member == owner ? unknowns_[member].from(across.before(column, first), 0) : products_[member]);
        engine.queue().flush();
      }
      const long slot = width * static_cast<long>(products.size());
      if (known > 0 && member != owner)
        products.push_back(
            Place::on(member, between(slot, slot + width), between(0, sides_), products_[member]));
    }
    const auto count = static_cast<long>(products.size());
    courier_.move(products,
                  {Place::on(owner, between(0, count * width), between(0, sides_), products_[owner])});

    if (team_.isHere(owner)) {
      Engine& engine = team_.engineOf(owner);
      const long left = across.before(across.ownerOf(block), first);
      const View solved = unknowns_[owner].from(left, 0);
      if (count > 0) engine.add(width, sides_, count, products_[owner], solved, 1);
      substitute(engine, factors_[owner].from(top, left), width, upper, solved, sides_);
    }
    Places others;
    for (int row = 0; row < grid.rows(); ++row)
      if (const int member = grid.memberAt(row, across.ownerOf(block)); member != owner)
        others.push_back(unknownsOf(member, first, first + width));
    courier_.move({unknownsOf(owner, first, first + width)}, others);
  }

  Team& team_;
  Courier& courier_;
  const Tiling& tiling_;
  const Views& factors_;
  long sides_;
  Views unknowns_;
  Views products_;
};

}  // namespace

void checkSystem(const Site& site, const Matrix& a, const Dense& x) {
  requireSquare(site, "solve", a);
  refuseOverlap(site, "solve", x, a);
  if (x.rows() != a.rows())
    fail(site,
         fmt::format("solve has a matrix of {}, but the right-hand side is {}", shapeOf(a), shapeOf(x)));
}

void solve(const Site& site, Matrix& factors, Vector& pivots, Dense& x) {
  checkSystem(site, factors, x);
  const long n = factors.rows();
  if (pivots.rows() != n)
    fail(site,
         fmt::format("solve has a matrix of {}, but its pivots are {}", shapeOf(factors), shapeOf(pivots)));
  const int* const swaps = FAL_VALUES(int, pivots.host());
  for (long i = 0; i < n; ++i)
    if (swaps[i] < i || swaps[i] >= n)
      fail(site, fmt::format("pivot {} is {}, which lu cannot have given", i, swaps[i]));
  if (n == 0) return;

  Team team(site, x);
  const Tiling* const present = tilingOf(factors);
  const Tiling tiling = present != nullptr ? *present : tilingFor(team, n, n, 0);
  for (const int member : team.own()) {
    const Engine& engine = team.engineOf(member);
    const long columns = tiling.columnsOf(member);
    team.requireRoom(
        member, "solve",
        {sizeof(fal_dense) + blockBytes(team, tiling, member), engine.bytesOf(columns, x.columns()),
         engine.bytesOf(Substitution::productRows(tiling), x.columns()), pivots.usedBytes(),
         engine.bytesOf(2, columns), engine.scratchBytes(tiling.down.width(), x.columns(), n)});
  }
  spread(site, factors, tiling, true);
  if (team.size() > 1) x.collect();
  const Views blocks = blocksOf(team, factors);
  Courier courier(team);
  refuseWeakPivots(team, courier, tiling, blocks);
  if (team.size() == 1) {
    Engine& engine = team.engine();
    const View unknowns = engine.view(x);
    swapRows(engine, unknowns, x.columns(), engine.hold(pivots), sizeof(fal_dense) / sizeof(int), n);
    for (const bool upper : {false, true})
      substitute(engine, blocks.front(), n, upper, unknowns, x.columns());
  } else {
    const HostView sides = hostView(x);
    for (long i = 0; i < n; ++i)
      if (swaps[i] != i)
        std::swap_ranges(sides.from(i, 0).values, sides.from(i + 1, 0).values,
                         sides.from(swaps[i], 0).values);
    Substitution(team, courier, tiling, blocks, x.columns()).run(x);
  }
  courier.drain();
}

}  // namespace fal::rt::dense
