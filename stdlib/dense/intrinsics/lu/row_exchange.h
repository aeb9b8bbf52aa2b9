// LU's row swaps on a grid of several rows, where a pivot's row may be on another member than its place.
#pragma once

#include "stdlib/dense/team/courier.h"

namespace fal::rt::dense {

class RowExchange {
 public:
  RowExchange(Team& team, const Tiling& tiling, Views blocks);
  static size_t bytesFor(const Engine& engine, long columns, long width) {
    return engine.bytesOf(3 * width, columns);
  }

  /// Does the swaps of the panel from `first` up to `last` in all other columns. Right of the panel, every
  /// member gets the top rows.
  void swap(Courier& courier, long first, long last, const dense_panel& head);
  /// Where one of this rank's members has those.
  View top(int member, long first) const;

 private:
  Team& team_;
  const Tiling& tiling_;
  Views blocks_;
  /// For each member: a slot for each row that moves, and then its copy of the top rows.
  Views stages_;
};

}  // namespace fal::rt::dense
