// gemm and its relatives. On several members a large product is SUMMA's. Otherwise each makes a run of the
// result's rows.
#include "stdlib/dense/intrinsics/gemm.h"

#include "stdlib/dense/team/blocks.h"
#include "stdlib/dense/team/copies.h"

namespace fal::rt::dense {
namespace {

/// A product that is thinner than this in some way is bound by memory, so copying its panels would not pay.
constexpr long leastSideForGrid = 128;

void multiplyByRows(Team& team, const Product& whole, const Factor& a, const Factor& b, Dense& c) {
  if (!isWhole(c) && whole.beta == 0) c.reshape(whole.m, whole.n);
  for (Dense* const each : {&a.dense, &b.dense, &c})
    if (!isWhole(*each)) each->collect();
  const Cuts cuts = cutsByWork(0, whole.m, team.speeds(operationsOf(whole)), [](long row) { return row; });
  const auto partOf = [&](int member) {
    return Product{cuts[member + 1] - cuts[member], whole.n, whole.k, whole.alpha, whole.beta};
  };
  const bool fits = std::all_of(team.own().begin(), team.own().end(), [&](int member) {
    const Engine& engine = team.engineOf(member);
    return engine.fits({a.dense.usedBytes(), b.dense.usedBytes(), c.usedBytes(),
                        engine.scratchBytes(partOf(member).m, whole.n, whole.k)});
  });
  if (fits) {
    const auto lefts = a.transposed || &a.dense == &b.dense
                           ? copiesOf(team, a.dense, Access::ReadAll)
                           : copiesOf(team, a.dense, Access::ReadOwn, {times(cuts, a.columns())});
    const auto rights = copiesOf(team, b.dense, Access::ReadAll);
    const auto results = copiesOf(team, c, Access::ChangeOwn, {times(cuts, whole.n)});
    for (const int member : team.own()) {
      Engine& engine = team.engineOf(member);
      engine.multiply(partOf(member),
                      engine.view(a.dense, lefts[member]).transposed(a.transposed).from(cuts[member], 0),
                      engine.view(b.dense, rights[member]).transposed(b.transposed),
                      engine.view(c, results[member]).from(cuts[member], 0));
      engine.queue().flush();
    }
  }
  for (const int member : team.own())
    if (!fits && partOf(member).m > 0)
      multiplyInStream(team.site(), team.engineOf(member), partOf(member), a, b, c, cuts[member]);
  team.gather(c, times(cuts, whole.n));
}

void multiply(const Site& site, const char* name, const Factor& a, const Factor& b, Dense& c, double alpha,
              double beta) {
  refuseOverlap(site, name, c, a.dense);
  refuseOverlap(site, name, c, b.dense);
  if (a.columns() != b.rows())
    fail(site, fmt::format("{} cannot multiply {} by {}", name, a.shape(), b.shape()));
  const Product whole = {a.rows(), b.columns(), alpha == 0 ? 0 : a.columns(), alpha, beta};
  if (c.rows() == 0 && (c.isVector() || c.columns() == 0)) c.reshape(whole.m, whole.n);
  if (c.rows() != whole.m || c.columns() != whole.n)
    fail(site, fmt::format("{} of {} and {} does not give {}", name, a.shape(), b.shape(), shapeOf(c)));
  if (whole.m == 0 || whole.n == 0) return;

  Team team(site, c);
  const bool large = std::min({whole.m, whole.n, whole.k}) >= leastSideForGrid;
  const bool inBlocks =
      tilingOf(a.dense) != nullptr || tilingOf(b.dense) != nullptr || (beta != 0 && tilingOf(c) != nullptr);
  if (team.size() == 1 || c.isVector() || !(large || inBlocks) || !multiplyOnGrid(team, whole, a, b, c))
    multiplyByRows(team, whole, a, b, c);
}

}  // namespace

void gemm(const Site& site, Matrix& a, Matrix& b, Matrix& c, double alpha, double beta, bool transposeA,
          bool transposeB) {
  multiply(site, "gemm", {a, transposeA}, {b, transposeB}, c, alpha, beta);
}

void gemv(const Site& site, Matrix& a, Vector& x, Vector& y, double alpha, double beta, bool transposeA) {
  multiply(site, "gemv", {a, transposeA}, {x, false}, y, alpha, beta);
}

void transpose(const Site& site, Matrix& a, Matrix& result) {
  refuseOverlap(site, "transpose", result, a);
  if (result.rows() == 0 && result.columns() == 0) result.reshape(a.columns(), a.rows());
  if (result.rows() != a.columns() || result.columns() != a.rows())
    fail(site, fmt::format("the transpose of {} is not {}", shapeOf(a), shapeOf(result)));
  Team team(site, a);
  if (const Tiling* const tiling = tilingOf(a)) {
    // Each member turns its own blocks round, and the grid turns with them.
    for (const int member : team.own())
      team.requireRoom(member, "transpose", std::vector(2, blockBytes(team, *tiling, member)));
    spread(site, result, tiling->transposed(), false);
    const Views sources = blocksOf(team, a);
    const Views targets = blocksOf(team, result);
    for (const int member : team.own())
      team.engineOf(member).copy(tiling->columnsOf(member), tiling->rowsOf(member),
                                 sources[member].transposed(), targets[member]);
  } else {
    team.requireRoom(team.own().front(), "transpose", {a.usedBytes(), result.usedBytes()});
    if (!isWhole(result)) result.reshape(a.columns(), a.rows());
    Engine& engine = team.engine();
    const View source = engine.view(a);
    engine.copy(result.rows(), result.columns(), source.transposed(), engine.view(result));
  }
  team.finish();
}

}  // namespace fal::rt::dense
