#include "stdlib/dense/intrinsics/lu/row_exchange.h"

#include "stdlib/dense/intrinsics/lu/triangles.h"

namespace fal::rt::dense {
namespace {

/// A row of the matrix that changes its place, from one row of the grid to another.
struct RowMove {
  int giver;
  bool toTop;
  int taker;
  long from, to;
};

/// In an order that keeps what one member sends to another together.
std::vector<RowMove> movesOf(const Axis& down, long top, long last, const dense_panel& head) {
  std::map<long, long> origins;
  const auto originOf = [&](long row) -> long& { return origins.try_emplace(row, row).first->second; };
  for (long i = 0; i < last - top; ++i) std::swap(originOf(top + i), originOf(top + head.pivots[i]));
  std::vector<RowMove> moves;
  moves.reserve(origins.size());
  for (const auto& [to, from] : origins)
    moves.push_back(
        {down.ownerOf(from / down.width()), to < last, down.ownerOf(to / down.width()), from, to});
  std::stable_sort(moves.begin(), moves.end(), [](const RowMove& a, const RowMove& b) {
    return std::tie(a.giver, a.toTop, a.taker) < std::tie(b.giver, b.toTop, b.taker);
  });
  return moves;
}

template <class Test>
Runs slotsWhere(const std::vector<RowMove>& moves, Test test) {
  Runs slots;
  for (long slot = 0; slot < static_cast<long>(moves.size()); ++slot)
    if (test(moves[slot])) append(slots, {slot, 1, slot});
  return slots;
}

cl_int2 pairOf(long from, long to) { return {{static_cast<cl_int>(from), static_cast<cl_int>(to)}}; }

}  // namespace

RowExchange::RowExchange(Team& team, const Tiling& tiling, Views blocks)
    : team_(team), tiling_(tiling), blocks_(std::move(blocks)), stages_(team.size()) {
  for (const int member : team.own())
    stages_[member] = team.engineOf(member).allocate(3 * tiling.down.width(), tiling.columnsOf(member));
}

View RowExchange::top(int member, long first) const {
  const Axis& down = tiling_.down;
  const int row = tiling_.grid.rowOf[member];
  return down.ownerOf(first / down.width()) == row ? blocks_[member].from(down.before(row, first), 0)
                                                   : stages_[member].from(2 * down.width(), 0);
}

void RowExchange::swap(Courier& courier, long first, long last, const dense_panel& head) {
  const auto& [grid, down, across] = tiling_;
  const std::vector<RowMove> moves = movesOf(down, first, last, head);
  for (const int member : team_.own()) {
    std::vector<cl_int2> leaving;
    for (long slot = 0; slot < static_cast<long>(moves.size()); ++slot)
      if (const RowMove& move = moves[slot]; move.giver == grid.rowOf[member])
        leaving.push_back(pairOf(down.before(move.giver, move.from), slot));
    moveRows(team_.engineOf(member), leaving, tiling_.columnsOf(member), blocks_[member], stages_[member]);
  }

  Places sources;
  Places targets;
  for (int member = 0; member < team_.size(); ++member) {
    const int row = grid.rowOf[member];
    const Runs columns = across.runsOf(grid.columnOf[member]);
    const auto gives = [&](const RowMove& move) { return move.giver == row; };
    const auto keeps = [&](const RowMove& move) { return !gives(move) && move.taker == row; };
    const auto needs = [&](const RowMove& move) { return keeps(move) || (!gives(move) && move.toTop); };
    sources.push_back(Place::on(member, slotsWhere(moves, gives), columns, stages_[member]));
    targets.push_back(
        Place::on(member, slotsWhere(moves, keeps), common(columns, between(0, first)), stages_[member]));
    targets.push_back(Place::on(member, slotsWhere(moves, needs),
                                common(columns, between(last, across.size())), stages_[member]));
  }
  courier.move(sources, targets);

  for (const int member : team_.own()) {
    const int row = grid.rowOf[member];
    std::vector<cl_int2> kept;
    std::vector<cl_int2> borrowed;
    for (long slot = 0; slot < static_cast<long>(moves.size()); ++slot) {
      if (const RowMove& move = moves[slot]; move.taker == row)
        kept.push_back(pairOf(slot, down.before(row, move.to)));
      else if (move.toTop)
        borrowed.push_back(pairOf(slot, move.to - first));
    }
    Engine& engine = team_.engineOf(member);
    const View& stage = stages_[member];
    const long right = across.before(grid.columnOf[member], last);
    const long beyond = tiling_.columnsOf(member) - right;
    moveRows(engine, kept, across.before(grid.columnOf[member], first), stage, blocks_[member]);
    moveRows(engine, kept, beyond, stage.from(0, right), blocks_[member].from(0, right));
    moveRows(engine, borrowed, beyond, stage.from(0, right), top(member, first).from(0, right));
  }
}

}  // namespace fal::rt::dense
