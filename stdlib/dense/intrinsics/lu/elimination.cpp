#include "stdlib/dense/intrinsics/lu/elimination.h"

#include "stdlib/dense/engine/transfers.h"
#include "stdlib/dense/intrinsics/lu/triangles.h"

namespace fal::rt::dense {
namespace {

/// What a GPU's work-group factors by itself.
constexpr long gpuStrip = 16;

size_t panelBytes(const Engine& engine, long rows, long width) {
  return sizeof(dense_panel) + engine.bytesOf(rows, width);
}

long panelRows(const Eliminator::Extent& extent) { return std::min(extent.rows + extent.width, extent.n); }

long packedValues(const Engine& engine, const Eliminator::Extent& extent) {
  const Geometry sizes = engine.geometry(Family::Lu);
  const long columns = roundUp(std::max(extent.columns, extent.width), sizes.tileColumns());
  return extent.width * std::min(sizes.blockColumns(extent.width), columns);
}

}  // namespace

View valuesOf(const Engine& engine, const cl::Buffer& panel, long width) {
  return {panel, {static_cast<long>(sizeof(dense_panel)) / engine.valueBytes(), width, 1}};
}

Eliminator::Eliminator(Engine& engine, const Extent& extent) : engine_(engine), whole_(extent.whole) {
  for (cl::Buffer& panel : panels_)
    panel = engine.allocate(panelBytes(engine, panelRows(extent), extent.width));
  if (!whole_) gathered_ = engine.allocate(panelBytes(engine, extent.n, extent.width));
  if (engine.gpu()) return;
  taskColumns_ = engine.geometry(Family::Lu).blockColumns(extent.width);
  room_ = packedValues(engine, extent);
  packed_ = engine.scratch(Scratch::Packed, engine.bytesOf(engine.workers(), room_));
  strip_ = engine.scratch(Scratch::Strip, engine.bytesOf(extent.n, DENSE_STRIP));
}

std::vector<size_t> Eliminator::arraysFor(const Engine& engine, const Extent& extent) {
  const size_t panel = panelBytes(engine, panelRows(extent), extent.width);
  const size_t scratch = engine.gpu() ? engine.scratchBytes(extent.n, extent.n, extent.width)
                                      : engine.bytesOf(engine.workers(), packedValues(engine, extent)) +
                                            engine.bytesOf(extent.n, DENSE_STRIP);
  return {panel, panel, extent.whole ? 0 : panelBytes(engine, extent.n, extent.width), scratch};
}

void Eliminator::begin(long number, const View& top, const View& below, const dense_elimination& job) {
  number_ = number;
  top_ = top;
  below_ = below;
  job_ = job;
  job_.whole = whole_ ? 1 : 0;
  if (!whole_) job_.left = 0;
}

void Eliminator::launchOnCpu(long columns, long nextRows, long nextWidth) {
  dense_elimination job = job_;
  job.to = job_.from = std::min(job.from + columns, job.to);
  job.next_rows = nextRows;
  job.next = static_cast<int>(nextWidth);
  // The swaps on the left can wait for the step's last launch.
  job.left = job_.from == job_.to ? std::exchange(job_.left, 0) : 0;
  // Narrower tasks as the matrix shrinks, so that the workers end together.
  const long step = engine_.geometry(Family::Lu).tileColumns();
  const long even =
      engine_.workers() == 1 ? taskColumns_ : roundUp((job.to - job.from) / (6 * engine_.workers()), step);
  job.columns = static_cast<int>(std::min(std::max(even, 4 * step), taskColumns_));
  engine_.launch(Family::Lu, "eliminate_panel", engine_.workers(), packed_, room_, strip_, job, top_, below_,
                 panel(number_), workbench(number_ + 1));
}

void Eliminator::eliminateOnGpu(const View& l, long size, long rows, const View& top, const View& below,
                                long n) {
  substitute(engine_, l, size, false, top, n);
  engine_.multiply({rows, n, size, -1, 1}, l.from(size, 0), top, below);
}

/// Recursive LU (Toledo, 1997) of some columns of a panel.
void Eliminator::factorOnGpu(const cl::Buffer& panel, long rows, long width, long first, long last) {
  if (last - first <= gpuStrip) {
    engine_.launch(Family::Lu, "factor_strip", 1, panel, rows, static_cast<cl_int>(width),
                   static_cast<cl_int>(first), static_cast<cl_int>(last));
    return;
  }
  const long middle = first + roundUp((last - first) / 2, gpuStrip);
  const View values = valuesOf(engine_, panel, width);
  factorOnGpu(panel, rows, width, first, middle);
  eliminateOnGpu(values.from(first, first), middle - first, rows - middle, values.from(first, middle),
                 values.from(middle, middle), last - middle);
  factorOnGpu(panel, rows, width, middle, last);
}

void Eliminator::update(long columns) {
  if (job_.width == 0) {
    job_.from += columns;
  } else if (engine_.gpu()) {
    const long first = std::exchange(job_.from, job_.from + columns);
    if (whole_) swapRows(engine_, top_.from(0, first), columns, panel(number_), 0, job_.width);
    eliminateOnGpu(valuesOf(engine_, panel(number_), job_.width), job_.width, job_.rows, top_.from(0, first),
                   below_.from(0, first), columns);
    if (job_.from == job_.to)
      swapRows(engine_, top_, std::exchange(job_.left, 0), panel(number_), 0, job_.width);
  } else if (columns > 0 || job_.left > 0) {
    launchOnCpu(columns, 0, 0);
  }
}

void Eliminator::factorNext(long rows, long width, bool urgent) {
  if (!engine_.gpu()) {
    const long meanwhile = job_.width == 0 ? 0 : urgent ? 2 * width * (engine_.workers() - 1) : job_.to;
    return launchOnCpu((whole_ ? width : 0) + meanwhile, rows, width);
  }
  const cl::Buffer& next = workbench(number_ + 1);
  if (whole_) {
    factoredAt_ = job_.from;
    factoredWidth_ = width;
    update(width);
    transfer(engine_, rows, width, below_.from(0, factoredAt_), valuesOf(engine_, next, width));
  }
  factored_ = engine_.aside(engine_.mark(), [&] { factorOnGpu(next, rows, width, 0, width); });
}

void Eliminator::complete() {
  update(job_.to - job_.from);
  if (const long width = std::exchange(factoredWidth_, 0); width > 0) {
    engine_.await(factored_);
    transfer(engine_, job_.rows, width, valuesOf(engine_, panel(number_ + 1), width),
             below_.from(0, factoredAt_));
  }
  engine_.queue().flush();
}

}  // namespace fal::rt::dense
