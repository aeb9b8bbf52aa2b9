// LU with partial pivoting on a grid of members, a panel of columns at a time. The next panel is updated and
// factored first, by the owner of its top block, so that it travels while all update the rest.
#include <cmath>

#include "runtime/program/session.h"
#include "stdlib/dense/intrinsics/lu/elimination.h"
#include "stdlib/dense/intrinsics/lu/row_exchange.h"
#include "stdlib/dense/intrinsics/lu/triangles.h"
#include "stdlib/dense/team/blocks.h"

namespace fal::rt::dense {
namespace {

Eliminator::Extent extentOf(const Tiling& tiling, int member) {
  return {tiling.down.size(), tiling.rowsOf(member), tiling.columnsOf(member), tiling.down.width(),
          tiling.grid.rows() == 1};
}

std::vector<size_t> arraysForLu(const Engine& engine, const Tiling& tiling, int member) {
  const Eliminator::Extent extent = extentOf(tiling, member);
  std::vector<size_t> arrays = Eliminator::arraysFor(engine, extent);
  arrays.push_back(sizeof(fal_dense) + engine.bytesOf(extent.rows, extent.columns));
  if (!extent.whole) arrays.push_back(RowExchange::bytesFor(engine, extent.columns, extent.width));
  return arrays;
}

void requireRoomForLu(Team& team, const Tiling& tiling, int member) {
  constexpr int mostRanksTried = 1024;
  const Engine& engine = team.engineOf(member);
  if (engine.fits(arraysForLu(engine, tiling, member))) return;
  const std::string shortage = engine.shortage("lu", arraysForLu(engine, tiling, member));
  const long n = tiling.down.size();
  for (int ranks = team.transport().size() + 1; ranks <= mostRanksTried; ++ranks) {
    const Tiling wider = tilingFor(std::vector(ranks, 1.0), n, n, widestBlock(engine));
    int fitting = 0;
    while (fitting < ranks && engine.fits(arraysForLu(engine, wider, fitting))) ++fitting;
    if (fitting == ranks) fail(team.site(), fmt::format("{}; {} such ranks would do", shortage, ranks));
  }
  fail(team.site(), shortage);
}

class Factorisation {
 public:
  Factorisation(Team& team, const Tiling& tiling, Views blocks, long first)
      : team_(team),
        tiling_(tiling),
        blocks_(std::move(blocks)),
        first_(first),
        heads_(tiling.down.blocks()),
        courier_(team) {
    for (const int member : team.own())
      eliminators_.try_emplace(member, team.engineOf(member), extentOf(tiling, member));
    if (tiling.grid.rows() > 1) exchange_.emplace(team, tiling, blocks_);
  }

  /// Gives the column that it has come to.
  long run(Context& context, Vector& pivots) {
    const long firstPanel = first_ / tiling_.down.width();
    long end = tiling_.down.blocks();
    for (long number = firstPanel - 1; number < end; ++number) {
      if (number >= firstPanel && mustStop(context)) end = number + 1;
      if (number >= firstPanel && exchange_) {
        store(number);
        exchange_->swap(courier_, startOf(number), startOf(number + 1), heads_[number]);
      }
      for (const int member : team_.own()) begin(member, number);
      std::vector<Courier::Delivery> next;
      if (number + 1 < end) {
        factor(number + 1);
        next = {sendPivots(number + 1), sendPanel(number + 1)};
      }
      for (auto& [member, eliminator] : eliminators_) eliminator.complete();
      for (const Courier::Delivery delivery : next) courier_.finish(delivery);
    }
    courier_.drain();
    for (long number = firstPanel; number < end; ++number) record(number, pivots);
    return startOf(end);
  }

 private:
  bool mustStop(Context& context) {
    // The ranks meet to agree, so none may still be waiting for what another has yet to send.
    if (context.session().checkpoints && context.session().transport->size() > 1) courier_.drain();
    return context.checkpointDue();
  }

  void record(long number, Vector& pivots) const {
    const long top = startOf(number);
    if (heads_[number].first_zero >= 0)
      fail(team_.site(), fmt::format("the matrix is singular: column {}, counted from 0, has no pivot",
                                     top + heads_[number].first_zero));
    for (long i = 0; i < widthOf(number); ++i)
      FAL_VALUES(int, pivots.host())[top + i] = static_cast<int>(top + heads_[number].pivots[i]);
  }

  long startOf(long number) const { return std::max(tiling_.down.startOf(number), first_); }
  long widthOf(long number) const { return startOf(number + 1) - startOf(number); }
  long rowsBefore(int member, long number) const {
    return tiling_.down.before(tiling_.grid.rowOf[member], startOf(number));
  }
  long columnsBefore(int member, long number) const {
    return tiling_.across.before(tiling_.grid.columnOf[member], startOf(number));
  }
  bool hasPartOf(int member, long number) const {
    return tiling_.grid.columnOf[member] == tiling_.across.ownerOf(number);
  }
  /// The buffer in which a member factors a panel, or in which it uses it; null on other ranks.
  cl::Buffer bufferOf(int member, long number, bool workbench) const {
    if (!team_.isHere(member)) return {};
    return workbench ? eliminators_.at(member).workbench(number) : eliminators_.at(member).panel(number);
  }
  Place panelAt(int member, long number, bool workbench, Runs rows) {
    return Place::on(member, std::move(rows), between(startOf(number), startOf(number + 1)),
                     valuesOf(team_.engine(), bufferOf(member, number, workbench), widthOf(number)));
  }
  Place wholePanel(long number) {
    return panelAt(tiling_.diagonalOwner(number), number, true,
                   between(startOf(number), tiling_.down.size()));
  }

  void begin(int member, long number) {
    const View& blocks = blocks_[member];
    dense_elimination job = {};
    job.rows = tiling_.rowsOf(member) - rowsBefore(member, number + 1);
    job.left = columnsBefore(member, number);
    job.from = columnsBefore(member, number + 1);
    job.to = tiling_.columnsOf(member);
    job.width = static_cast<int>(widthOf(number));
    eliminators_.at(member).begin(
        number, exchange_ ? exchange_->top(member, startOf(number)) : blocks.from(startOf(number), 0),
        blocks.from(rowsBefore(member, number + 1), 0), job);
  }

  // A search for each pivot across members would cost a round of messages for each column, so one of them
  // gathers the panel.
  void factor(long number) {
    const int owner = tiling_.diagonalOwner(number);
    if (exchange_) {
      for (auto& [member, eliminator] : eliminators_)
        if (hasPartOf(member, number)) eliminator.update(widthOf(number));
      const Courier::Delivery gathering = courier_.start(placesOf(tiling_, blocks_), {wholePanel(number)});
      for (auto& [member, eliminator] : eliminators_)
        if (member != owner) eliminator.complete();
      courier_.finish(gathering);
    }
    if (team_.isHere(owner))
      eliminators_.at(owner).factorNext(tiling_.down.size() - startOf(number), widthOf(number),
                                        team_.size() > 1);
  }

  /// To every host, and to the devices that swap their own rows.
  Courier::Delivery sendPivots(long number) {
    const int owner = tiling_.diagonalOwner(number);
    const size_t valueBytes = team_.engine().valueBytes();
    const auto values = static_cast<long>(sizeof(dense_panel) / valueBytes);
    const auto headAt = [&](int member) {
      return Place::on(member, between(0, 1), between(0, values),
                       {bufferOf(member, number, true), {0, values, 1}});
    };
    Places targets = {
        Place::onHost(Place::everyRank, between(0, 1), between(0, values),
                      {reinterpret_cast<char*>(&heads_[number]), sizeof(dense_panel), valueBytes})};
    for (int member = 0; !exchange_ && member < team_.size(); ++member)
      if (member != owner) targets.push_back(headAt(member));
    return courier_.start({headAt(owner)}, targets);
  }

  /// Each member gets the top block and its own rows.
  Courier::Delivery sendPanel(long number) {
    Places targets;
    for (int member = 0; member < team_.size(); ++member) {
      Runs rows = between(startOf(number), startOf(number + 1));
      for (const Run& run : tiling_.down.runsOf(tiling_.grid.rowOf[member], startOf(number + 1),
                                                tiling_.down.size(), widthOf(number)))
        append(rows, run);
      if (exchange_ || member != tiling_.diagonalOwner(number))
        targets.push_back(panelAt(member, number, false, std::move(rows)));
    }
    return courier_.start({wholePanel(number)}, targets);
  }

  /// Puts a gathered panel back into the blocks that it came from.
  void store(long number) {
    for (const int member : team_.own()) {
      if (!hasPartOf(member, number)) continue;
      const Engine& engine = team_.engineOf(member);
      const long top = rowsBefore(member, number);
      const long skipped = member == tiling_.diagonalOwner(number) ? 0 : widthOf(number);
      transfer(engine, tiling_.rowsOf(member) - top, widthOf(number),
               valuesOf(engine, bufferOf(member, number, false), widthOf(number)).from(skipped, 0),
               blocks_[member].from(top, columnsBefore(member, number)));
    }
  }

  Team& team_;
  const Tiling& tiling_;
  Views blocks_;
  /// The columns before this are factored already, so the first panel may be part of a block.
  long first_;
  std::map<int, Eliminator> eliminators_;
  std::optional<RowExchange> exchange_;
  std::vector<dense_panel> heads_;
  Courier courier_;
};

}  // namespace

void factorColumns(const Site& site, Matrix& a, Vector& pivots, Vector& done) {
  requireSquare(site, "lu", a);
  const long n = a.rows();
  if (pivots.rows() != 0 && pivots.rows() != n)
    fail(site, fmt::format("lu of {} has {} pivots, but was given {}", shapeOf(a), n, shapeOf(pivots)));
  int& first = *FAL_VALUES(int, done.host());
  if (first == 0) pivots.reshape(n, 1);
  if (n == 0) return;

  Team team(site, a);
  const Tiling tiling = tilingFor(team, n, n, std::pow(n, 3) * 2 / 3);
  for (const int member : team.own()) requireRoomForLu(team, tiling, member);
  spread(site, a, tiling, true);
  first = static_cast<int>(Factorisation(team, tiling, blocksOf(team, a), first).run(a.context(), pivots));
}

}  // namespace fal::rt::dense
