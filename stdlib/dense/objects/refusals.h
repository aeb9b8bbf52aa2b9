// How a call on dense objects fails, and the checks that several intrinsics make.
#pragma once

#include <string>

#include "runtime/program/dense.h"

namespace fal::rt::dense {

[[noreturn]] void fail(const Site& site, const std::string& cause);
/// As messages give it.
std::string shapeOf(long rows, long columns);
std::string shapeOf(const Dense& dense);
void refuseOverlap(const Site& site, const char* intrinsic, const Dense& result, const Dense& operand);
void requireSquare(const Site& site, const char* intrinsic, const Matrix& a);

}  // namespace fal::rt::dense
