// gemm over a grid of members by SUMMA (van de Geijn and Watts, 1997). Each keeps its blocks of C. A panel of
// A travels along the grid's rows and one of B down its columns, while the last two are multiplied.
#include <array>

#include "stdlib/dense/intrinsics/gemm.h"
#include "stdlib/dense/team/blocks.h"

namespace fal::rt::dense {
namespace {

constexpr long deepestPanel = 512;
constexpr long shallowestPanel = 32;

/// The panels of one factor: for each member, its rows of A or its columns of B, over a run of the inner
/// size.
class Panels {
 public:
  /// `outer` deals out the factor's other side, and `owners` says which of that each member needs. With
  /// `innerIsRows`, the inner size runs down the matrix as it is stored.
  Panels(Team& team, Dense& factor, bool innerIsRows, const Axis& outer, const std::vector<int>& owners,
         long depth)
      : sources_(placesOf(team, factor)), innerIsRows_(innerIsRows), outer_(outer), owners_(owners) {
    for (Views& views : turns_) {
      views.resize(team.size());
      for (const int member : team.own()) {
        const long count = outer.countOf(owners[member]);
        views[member] = innerIsRows ? team.engineOf(member).allocate(depth, count + rowPadding)
                                    : team.engineOf(member).allocate(count, depth + rowPadding);
      }
    }
  }

  static size_t bytesOf(const Engine& engine, long count, long depth) {
    return engine.bytesOf(count + rowPadding, depth + rowPadding);
  }

  Courier::Delivery fetch(Courier& courier, long step, const Runs& inner) const {
    Places targets;
    for (int member = 0; member < static_cast<int>(owners_.size()); ++member) {
      Place& target =
          targets.emplace_back(Place::on(member, outer_.runsOf(owners_[member]), inner, of(step, member)));
      if (innerIsRows_) std::swap(target.rows, target.columns);
    }
    return courier.start(sources_, targets);
  }

  const View& of(long step, int member) const { return turns_[step % 2][member]; }

 private:
  Places sources_;
  bool innerIsRows_;
  const Axis& outer_;
  const std::vector<int>& owners_;
  std::array<Views, 2> turns_;
};

/// The tiling in which a factor is to be used. One that every rank has whole stays so, and is not sent.
std::optional<Tiling> tilingOfFactor(Team& team, const Dense& factor, double operations) {
  if (isWhole(factor)) return std::nullopt;
  if (const Tiling* const tiling = tilingOf(factor)) return *tiling;
  return tilingFor(team, factor.rows(), factor.columns(), operations);
}

}  // namespace

bool multiplyOnGrid(Team& team, const Product& product, const Factor& a, const Factor& b, Dense& c) {
  const double operations = operationsOf(product);
  const Tiling tiling = product.beta != 0 && tilingOf(c) != nullptr
                            ? *tilingOf(c)
                            : tilingFor(team, product.m, product.n, operations);
  const std::optional<Tiling> ofA = tilingOfFactor(team, a.dense, operations);
  const std::optional<Tiling> ofB = tilingOfFactor(team, b.dense, operations);
  long depth = std::clamp(product.k, 1L, deepestPanel);
  const auto hasRoom = [&](int member) {
    const Engine& engine = team.engineOf(member);
    const long m = tiling.rowsOf(member);
    const long n = tiling.columnsOf(member);
    const size_t left = Panels::bytesOf(engine, m, depth);
    const size_t right = Panels::bytesOf(engine, n, depth);
    return engine.fits({blockBytes(team, tiling, member), ofA ? blockBytes(team, *ofA, member) : 0,
                        ofB ? blockBytes(team, *ofB, member) : 0, left, left, right, right,
                        engine.scratchBytes(m, n, depth)});
  };
  for (; !team.everywhere(std::all_of(team.own().begin(), team.own().end(), hasRoom)); depth /= 2)
    if (depth <= shallowestPanel) return false;

  spread(team.site(), c, tiling, product.beta != 0);
  if (ofA) spread(team.site(), a.dense, *ofA, true);
  if (ofB) spread(team.site(), b.dense, *ofB, true);
  const Views results = blocksOf(team, c);
  const Panels lefts(team, a.dense, a.transposed, tiling.down, tiling.grid.rowOf, depth);
  const Panels rights(team, b.dense, !b.transposed, tiling.across, tiling.grid.columnOf, depth);
  Courier courier(team);
  const auto fetch = [&](long step) {
    const Runs inner = between(step * depth, std::min((step + 1) * depth, product.k));
    return std::array{lefts.fetch(courier, step, inner), rights.fetch(courier, step, inner)};
  };
  auto coming = fetch(0);
  for (long step = 0; step == 0 || step * depth < product.k; ++step) {
    for (const Courier::Delivery delivery : coming) courier.finish(delivery);
    coming = fetch(step + 1);
    for (const int member : team.own()) {
      Engine& engine = team.engineOf(member);
      engine.multiply(
          {tiling.rowsOf(member), tiling.columnsOf(member), std::min(depth, product.k - step * depth),
           product.alpha, step == 0 ? product.beta : 1},
          lefts.of(step, member).transposed(a.transposed), rights.of(step, member).transposed(b.transposed),
          results[member]);
      engine.queue().flush();
    }
  }
  courier.drain();
  return true;
}

}  // namespace fal::rt::dense
