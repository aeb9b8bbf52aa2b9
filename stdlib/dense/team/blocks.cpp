#include "stdlib/dense/team/blocks.h"

#include <sys/mman.h>

#include <cstring>

namespace fal::rt::dense {
namespace {

/// A whole matrix moves in strips of this size, so that little of it is held twice.
constexpr size_t stripBytes = size_t{16} << 20;

/// Calls `moved` with the number of rows so far, once they have left a host's memory.
template <class Moved>
void moveInStrips(Team& team, const Dense& matrix, const Places& sources, const Places& targets,
                  Moved moved) {
  Courier courier(team);
  const long height =
      std::max<long>(stripBytes / std::max<size_t>(team.engine().bytesOf(1, matrix.columns()), 1), 1);
  for (long top = 0; top < matrix.rows(); top += height) {
    Places strip = sources;
    for (Place& source : strip) source.rows = common(source.rows, between(top, top + height));
    courier.move(strip, targets);
    courier.drain();
    moved(std::min(top + height, matrix.rows()));
  }
}

class Blocks final : public Away {
 public:
  explicit Blocks(Tiling tiling) : tiling_(std::move(tiling)) {}
  Blocks(Team& team, Tiling tiling) : tiling_(std::move(tiling)) {
    for (const int member : team.own())
      arrays_.push_back(team.engineOf(member).zeros(blockBytes(team, tiling_, member)));
  }

  const Tiling& tiling() const { return tiling_; }

  Views hold(Team& team) const {
    Views views(team.size());
    for (const int member : team.own())
      views[member] = {team.engineOf(member).hold(arrays_[member - team.own().front()]),
                       {0, tiling_.columnsOf(member), 1}};
    return views;
  }

  void bring(Dense& dense, bool everywhere) override {
    static constexpr Site anywhere = {"", ""};
    Team team(anywhere, dense);
    moveInStrips(team, dense, placesOf(tiling_, hold(team)),
                 {hostPlace(dense, everywhere ? Place::everyRank : 0)}, [](long /*rows*/) {});
  }

  std::unique_ptr<Away> copy(Dense& /*source*/, Dense& /*target*/) override {
    auto made = std::make_unique<Blocks>(tiling_);
    for (const std::shared_ptr<DeviceArray>& array : arrays_)
      made->arrays_.push_back(array->copy(array->size()));
    return made;
  }

 private:
  Tiling tiling_;
  /// For each of this rank's members.
  std::vector<std::shared_ptr<DeviceArray>> arrays_;
};

bool isOnFirstRank(const Dense& matrix) { return dynamic_cast<const OnFirstRank*>(matrix.away()) != nullptr; }

}  // namespace

void OnFirstRank::bring(Dense& dense, bool everywhere) {
  if (everywhere) broadcast(dense, dense.here(), dense.usedBytes(), 0);
}

std::unique_ptr<Away> OnFirstRank::copy(Dense& source, Dense& target) {
  if (transportOf(source).rank() == 0) std::memcpy(target.here(), source.here(), source.usedBytes());
  return std::make_unique<OnFirstRank>();
}

const Tiling* tilingOf(const Dense& matrix) {
  const auto* blocks = dynamic_cast<const Blocks*>(matrix.away());
  return blocks != nullptr ? &blocks->tiling() : nullptr;
}

bool isWhole(const Dense& matrix) { return tilingOf(matrix) == nullptr && !isOnFirstRank(matrix); }

long widestBlock(const Engine& engine) {
  return engine.gpu()
             ? 256
             : std::clamp(engine.geometry(Family::Lu).depth, widthStep, 384L) / widthStep * widthStep;
}

Tiling tilingFor(Team& team, long rows, long columns, double operations) {
  const long widest = team.transport().shared(widestBlock(team.engine()));
  return tilingFor(team.speeds(operations), rows, columns, widest);
}

size_t blockBytes(Team& team, const Tiling& tiling, int member) {
  return team.engine().bytesOf(tiling.rowsOf(member), tiling.columnsOf(member));
}

void spread(const Site& site, Dense& matrix, const Tiling& tiling, bool keepsValues) {
  Team team(site, matrix);
  const Tiling* const old = tilingOf(matrix);
  if (team.size() == 1 || (old != nullptr && *old == tiling)) return;
  if (keepsValues && old != nullptr) {
    const auto holdsBoth = [&](int member) {
      return team.engineOf(member).fits({blockBytes(team, *old, member), blockBytes(team, tiling, member)});
    };
    if (!team.everywhere(std::all_of(team.own().begin(), team.own().end(), holdsBoth))) matrix.collect();
  }
  auto blocks = std::make_unique<Blocks>(team, tiling);
  if (keepsValues) {
    const Places sources = placesOf(team, matrix);
    moveInStrips(team, matrix, sources, placesOf(tiling, blocks->hold(team)), [&](long rows) {
      constexpr size_t hugePage = size_t{2} << 20;
      madvise(matrix.here(), team.engine().bytesOf(rows, matrix.columns()) / hugePage * hugePage,
              MADV_DONTNEED);
    });
  }
  matrix.setAway(std::move(blocks));
  matrix.release();
}

Views blocksOf(Team& team, Dense& matrix) {
  if (team.size() == 1) return {team.engine().view(matrix)};
  return dynamic_cast<const Blocks&>(*matrix.away()).hold(team);
}

Places placesOf(const Tiling& tiling, const Views& blocks) {
  Places places;
  for (int member = 0; member < static_cast<int>(blocks.size()); ++member)
    places.push_back(Place::on(member, tiling.down.runsOf(tiling.grid.rowOf[member]),
                               tiling.across.runsOf(tiling.grid.columnOf[member]), blocks[member]));
  return places;
}

Places placesOf(Team& team, Dense& matrix) {
  if (const Tiling* const tiling = tilingOf(matrix)) return placesOf(*tiling, blocksOf(team, matrix));
  if (isWhole(matrix)) matrix.collect();
  return {hostPlace(matrix, isWhole(matrix) ? Place::everyRank : 0)};
}

Place hostPlace(Dense& matrix, int rank) {
  return Place::onHost(rank, between(0, matrix.rows()), between(0, matrix.columns()), hostView(matrix));
}

}  // namespace fal::rt::dense
