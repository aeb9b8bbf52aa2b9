// Which member has which blocks of a matrix: two-dimensional and block-cyclic, with shares by speed.
#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "stdlib/dense/engine/rounding.h"

namespace fal::rt::dense {

/// `count` of a matrix's rows, or columns, from `first` on, which their holder keeps from place `at` on.
struct Run {
  long first, count, at;

  bool operator==(const Run& other) const {
    return std::tie(first, count, at) == std::tie(other.first, other.count, other.at);
  }
};

/// In rising order.
using Runs = std::vector<Run>;

/// Adds a run, or lengthens the last.
void append(Runs& runs, const Run& run);
/// From `first` up to `last`, kept from `at` on.
Runs between(long first, long last, long at = 0);
/// What the two have in common, at the places where `own` has it.
Runs common(const Runs& own, const Runs& other);
long countOf(const Runs& runs);

/// The members in rows and columns. Each gets its row's share of a matrix's rows, and its column's share of
/// the columns.
struct Grid {
  std::vector<int> rowOf, columnOf;
  std::vector<double> rowShares, columnShares;

  int rows() const { return static_cast<int>(rowShares.size()); }
  int columns() const { return static_cast<int>(columnShares.size()); }
  int memberAt(int row, int column) const;
};

/// Of the grids that keep members of these speeds busy, the one that sends least for a matrix of this shape.
Grid gridFor(const std::vector<double>& speeds, long rows, long columns);

/// A matrix's rows, or its columns, in blocks that are dealt to a grid's rows, or its columns.
class Axis {
 public:
  Axis(long size, long width, const std::vector<double>& shares);

  long size() const { return size_; }
  long width() const { return width_; }
  long blocks() const { return static_cast<long>(owners_.size()); }
  /// There are empty blocks before the first and after the last.
  long startOf(long block) const { return std::clamp(block * width_, 0L, size_); }
  long widthOf(long block) const { return startOf(block + 1) - startOf(block); }
  int ownerOf(long block) const { return owners_[block]; }
  /// How many an owner has before `index`, which is also where it keeps that one.
  long before(int owner, long index) const;
  long countOf(int owner) const { return before(owner, size_); }
  /// Those of an owner from `first` up to `last`, kept side by side from `at` on.
  Runs runsOf(int owner, long first, long last, long at = 0) const;
  Runs runsOf(int owner) const { return runsOf(owner, 0, size_); }

  bool operator==(const Axis& other) const {
    return std::tie(size_, width_, owners_) == std::tie(other.size_, other.width_, other.owners_);
  }

 private:
  long size_, width_;
  std::vector<int> owners_;
  /// For each owner, its blocks in order.
  std::vector<std::vector<long>> owned_;
};

struct Tiling {
  Grid grid;
  Axis down, across;

  long rowsOf(int member) const { return down.countOf(grid.rowOf[member]); }
  long columnsOf(int member) const { return across.countOf(grid.columnOf[member]); }
  int diagonalOwner(long block) const { return grid.memberAt(down.ownerOf(block), across.ownerOf(block)); }
  Tiling transposed() const;
  bool operator==(const Tiling& other) const;
};

/// Blocks of a multiple of this are whole tiles of a CPU's usual kernels.
constexpr long widthStep = 24;

/// No block is wider than `widest`, or than is needed for each member to have several.
Tiling tilingFor(const std::vector<double>& speeds, long rows, long columns, long widest);

}  // namespace fal::rt::dense
