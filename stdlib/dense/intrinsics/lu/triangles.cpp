#include "stdlib/dense/intrinsics/lu/triangles.h"

namespace fal::rt::dense {

/// What is solved without a product.
constexpr long smallTriangle = 32;

cl_int columnsOfTask(const Engine& engine) {
  return static_cast<cl_int>(engine.gpu() ? engine.geometry(Family::Lu).group() : 256);
}

void swapRows(Engine& engine, const View& x, long n, const cl::Buffer& pivots, long start, long count) {
  const cl_int columns = columnsOfTask(engine);
  engine.launch(Family::Lu, "swap_rows", ceiling(n, columns), x, n, columns, pivots, start, count);
}

void substitute(Engine& engine, const View& t, long size, bool upper, const View& x, long n) {
  if (size <= smallTriangle) {
    const cl_int columns = columnsOfTask(engine);
    engine.launch(Family::Lu, "substitute", ceiling(n, columns), x, n, columns, t, static_cast<cl_int>(size),
                  cl_int{upper ? 1 : 0});
    return;
  }
  const long half = roundUp(size / 2, smallTriangle);
  const long first = upper ? half : 0;
  const long second = upper ? 0 : half;
  const long solved = upper ? size - half : half;
  substitute(engine, t.from(first, first), solved, upper, x.from(first, 0), n);
  engine.multiply({size - solved, n, solved, -1, 1}, t.from(second, first), x.from(first, 0),
                  x.from(second, 0));
  substitute(engine, t.from(second, second), size - solved, upper, x.from(second, 0), n);
}

void moveRows(Engine& engine, const std::vector<cl_int2>& pairs, long n, const View& source,
              const View& target) {
  const auto count = static_cast<long>(pairs.size());
  if (n > 0) engine.launch(Family::Lu, "move_rows", count, engine.table(pairs), count, n, source, target);
}

}  // namespace fal::rt::dense
