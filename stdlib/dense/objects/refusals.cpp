#include "stdlib/dense/objects/refusals.h"

#include <fmt/format.h>

#include "runtime/base/error.h"

namespace fal::rt::dense {

void fail(const Site& site, const std::string& cause) {
  throw Error(fmt::format("{}: {}", site.place, cause));
}

std::string shapeOf(long rows, long columns) { return fmt::format("{} x {}", rows, columns); }

std::string shapeOf(const Dense& dense) {
  return dense.isVector() ? fmt::format("a vector of {}", dense.rows())
                          : shapeOf(dense.rows(), dense.columns());
}

void refuseOverlap(const Site& site, const char* intrinsic, const Dense& result, const Dense& operand) {
  if (&result == &operand)
    fail(site, fmt::format("the result of {} cannot be one of its operands", intrinsic));
}

void requireSquare(const Site& site, const char* intrinsic, const Matrix& a) {
  if (a.rows() != a.columns())
    fail(site, fmt::format("{} needs a square matrix, but this is {}", intrinsic, shapeOf(a)));
}

}  // namespace fal::rt::dense
