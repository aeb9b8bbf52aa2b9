// Rectangles of a matrix on their way between the host and a device.
#pragma once

#include "stdlib/dense/engine.h"

namespace fal::rt::dense {

struct Patch {
  long top, left, rows, columns;
};

/// The arguments that OpenCL wants for a rectangle. The rows of both sides are contiguous.
struct Rectangle {
  using Triple = cl::array<cl::size_type, 3>;

  Rectangle(size_t bytes, const View& view, const Patch& patch)
      : onDevice{view.steps.start % view.steps.row * bytes,
                 static_cast<size_t>(view.steps.start / view.steps.row), 0},
        onHost{patch.left * bytes, static_cast<size_t>(patch.top), 0},
        size{patch.columns * bytes, static_cast<size_t>(patch.rows), 1},
        deviceRow(view.steps.row * bytes) {}

  Triple onDevice, onHost, size;
  size_t deviceRow;
};

/// Queues a copy of a patch of `source` to the start of a view, whose buffer has no head.
inline void upload(const Engine& engine, Dense& source, const Patch& patch, const View& view) {
  if (patch.rows == 0 || patch.columns == 0) return;
  const Rectangle at(engine.valueBytes(), view, patch);
  engine.queue().enqueueWriteBufferRect(view.buffer, CL_FALSE, at.onDevice, at.onHost, at.size, at.deviceRow,
                                        0, source.columns() * engine.valueBytes(), 0, source.values());
}

/// The other way.
inline void download(const Engine& engine, const View& view, Dense& target, const Patch& patch) {
  const Rectangle at(engine.valueBytes(), view, patch);
  engine.queue().enqueueReadBufferRect(view.buffer, CL_FALSE, at.onDevice, at.onHost, at.size, at.deviceRow,
                                       0, target.columns() * engine.valueBytes(), 0, target.values());
}

}  // namespace fal::rt::dense
