// Matrices of which each member keeps only its blocks, from one intrinsic to the next.
#pragma once

#include "stdlib/dense/team/away.h"
#include "stdlib/dense/team/courier.h"

namespace fal::rt::dense {

/// What rank 0 has read from a file, and no other has needed yet.
class OnFirstRank final : public Away {
 public:
  void bring(Dense& dense, bool everywhere) override;
  std::unique_ptr<Away> copy(Dense& source, Dense& target) override;
};

/// Null unless the matrix is in blocks.
const Tiling* tilingOf(const Dense& matrix);
/// Whether every rank can have all of it without a message.
bool isWhole(const Dense& matrix);
/// That for a job of so many operations on a matrix of this shape.
Tiling tilingFor(Team& team, long rows, long columns, double operations);
/// The widest blocks that suit a device: a product needs depth to run at speed, but a panel is serial work.
long widestBlock(const Engine& engine);
/// What a member of this rank keeps on its device.
size_t blockBytes(Team& team, const Tiling& tiling, int member);

/// Leaves each member its blocks, with the matrix's values or with zeros, and frees all else. No engine may
/// hold the matrix. A team of one has it all anyway.
void spread(const Site& site, Dense& matrix, const Tiling& tiling, bool keepsValues);
/// Each member's blocks side by side, which its engine then holds.
Views blocksOf(Team& team, Dense& matrix);
Places placesOf(const Tiling& tiling, const Views& blocks);
/// Wherever it is.
Places placesOf(Team& team, Dense& matrix);
/// Its memory on a rank.
Place hostPlace(Dense& matrix, int rank);

}  // namespace fal::rt::dense
