// The small steps of LU and of solving, on one device.
#pragma once

#include "stdlib/dense/engine/engine.h"

namespace fal::rt::dense {

/// The columns of a task in the kernels that go down columns.
cl_int columnsOfTask(const Engine& engine);
/// In n columns, swaps row i with row `pivots[i]`. The pivots begin at int number `start` of their buffer.
void swapRows(Engine& engine, const View& x, long n, const cl::Buffer& pivots, long start, long count);
/// Copies n columns of row `x` of the source to row `y` of the target, for each pair.
void moveRows(Engine& engine, const std::vector<cl_int2>& pairs, long n, const View& source,
              const View& target);
/// Solves T X = B in place for n columns, where T is the unit lower or the upper triangle of `size` rows.
void substitute(Engine& engine, const View& t, long size, bool upper, const View& x, long n);

}  // namespace fal::rt::dense
