// Rectangles of a matrix on their way between the host and a device. All rows are contiguous, and the calls
// only queue their work.
#pragma once

#include "stdlib/dense/engine/engine.h"

namespace fal::rt::dense {

/// A matrix in the host's memory.
struct HostView {
  char* values = nullptr;
  size_t rowBytes = 0;
  size_t valueBytes = 0;

  HostView from(long i, long j) const {
    return {values + i * rowBytes + j * valueBytes, rowBytes, valueBytes};
  }
};

/// Of what this rank has of it.
inline HostView hostView(Dense& dense) {
  const size_t bytes = sizeOf(dense.type());
  return {FAL_VALUES(char, dense.here()), dense.columns() * bytes, bytes};
}

void transfer(const Engine& engine, long rows, long columns, const HostView& from, const View& to);
void transfer(const Engine& engine, long rows, long columns, const View& from, const HostView& to);
void transfer(const Engine& engine, long rows, long columns, const View& from, const View& to);

}  // namespace fal::rt::dense
