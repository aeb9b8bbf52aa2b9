// Reads a matrix or a vector from Matrix Market, .npy or a table of numbers.
#pragma once

#include "runtime/program/dense.h"

namespace fal::rt::dense {

/// Gives `target` the file's shape; a vector takes one row or one column. Throws Error with the file, the
/// line and the cause.
void readMatrix(const std::string& path, Dense& target);

}  // namespace fal::rt::dense
