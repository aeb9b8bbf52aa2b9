// The ways to multiply matrices that gemm.cpp chooses among.
#pragma once

#include "stdlib/dense/team/team.h"

namespace fal::rt::dense {

struct Factor {
  Dense& dense;
  bool transposed;

  long rows() const { return transposed ? dense.columns() : dense.rows(); }
  long columns() const { return transposed ? dense.rows() : dense.columns(); }
  std::string shape() const { return dense.isVector() ? shapeOf(dense) : shapeOf(rows(), columns()); }
};

inline double operationsOf(const Product& product) {
  return 2.0 * static_cast<double>(product.m * product.n) * static_cast<double>(product.k);
}

/// Leaves C in blocks. Does nothing, and gives false, if some device has no room for its own.
bool multiplyOnGrid(Team& team, const Product& product, const Factor& a, const Factor& b, Dense& c);
/// Queues the rows of the result from `first` on, for matrices in the host's memory.
void multiplyInStream(const Site& site, Engine& engine, const Product& product, const Factor& a,
                      const Factor& b, Dense& c, long first);

}  // namespace fal::rt::dense
