#include "stdlib/dense/engine/transfers.h"

namespace fal::rt::dense {
namespace {

using Triple = cl::array<cl::size_type, 3>;

Triple originOf(const Engine& engine, const View& view) {
  return {engine.bytesOf(1, view.steps.start % view.steps.row),
          static_cast<size_t>(view.steps.start / view.steps.row), 0};
}

Triple regionOf(const Engine& engine, long rows, long columns) {
  return {engine.bytesOf(1, columns), static_cast<size_t>(rows), 1};
}

size_t pitchOf(const Engine& engine, const View& view) { return engine.bytesOf(1, view.steps.row); }

}  // namespace

void transfer(const Engine& engine, long rows, long columns, const HostView& from, const View& to) {
  if (rows == 0 || columns == 0) return;
  engine.queue().enqueueWriteBufferRect(to.buffer, CL_FALSE, originOf(engine, to), Triple{},
                                        regionOf(engine, rows, columns), pitchOf(engine, to), 0,
                                        from.rowBytes, 0, from.values);
}

void transfer(const Engine& engine, long rows, long columns, const View& from, const HostView& to) {
  if (rows == 0 || columns == 0) return;
  engine.queue().enqueueReadBufferRect(from.buffer, CL_FALSE, originOf(engine, from), Triple{},
                                       regionOf(engine, rows, columns), pitchOf(engine, from), 0, to.rowBytes,
                                       0, to.values);
}

void transfer(const Engine& engine, long rows, long columns, const View& from, const View& to) {
  if (rows == 0 || columns == 0) return;
  engine.queue().enqueueCopyBufferRect(from.buffer, to.buffer, originOf(engine, from), originOf(engine, to),
                                       regionOf(engine, rows, columns), pitchOf(engine, from), 0,
                                       pitchOf(engine, to), 0);
}

}  // namespace fal::rt::dense
