// One device's part in LU: it applies each panel to its blocks, and factors some of the panels.
#pragma once

#include "stdlib/dense/engine/engine.h"

namespace fal::rt::dense {

/// The values in a panel's buffer, after its dense_panel.
View valuesOf(const Engine& engine, const cl::Buffer& panel, long width);

class Eliminator {
 public:
  /// What a device has of a matrix.
  struct Extent {
    /// The matrix's rows, and those of them here.
    long n, rows;
    long columns, width;
    /// Whether all have whole columns. Otherwise its rows are swapped, and its panels gathered, for it.
    bool whole;
  };

  Eliminator(Engine& engine, const Extent& extent);
  static std::vector<size_t> arraysFor(const Engine& engine, const Extent& extent);

  /// Its top square, and then this device's rows.
  const cl::Buffer& panel(long number) const { return panels_[number & 1]; }
  /// Where this device factors a panel.
  const cl::Buffer& workbench(long number) const { return whole_ ? panel(number) : gathered_; }

  /// Takes up a panel, or at first an empty one. `top` is the rows that become U's.
  void begin(long number, const View& top, const View& below, const dense_elimination& job);
  /// Applies it to so many more columns.
  void update(long columns);
  /// Factors the next panel, which with whole columns is the next of those. If it is `urgent`, no more work
  /// is queued with it than can be done meanwhile.
  void factorNext(long rows, long width, bool urgent);
  /// Queues what remains of the step.
  void complete();

 private:
  void launchOnCpu(long columns, long nextRows, long nextWidth);
  void eliminateOnGpu(const View& l, long size, long rows, const View& top, const View& below, long n);
  void factorOnGpu(const cl::Buffer& panel, long rows, long width, long first, long last);

  Engine& engine_;
  bool whole_;
  cl::Buffer panels_[2];
  cl::Buffer gathered_;
  // For a CPU.
  cl::Buffer packed_;
  cl::Buffer strip_;
  long taskColumns_ = 0;
  long room_ = 0;
  // What remains of the step.
  long number_ = 0;
  View top_, below_;
  dense_elimination job_{};
  /// On a GPU, the panel that is being factored aside, until it returns to the matrix.
  cl::Event factored_;
  long factoredAt_ = 0;
  long factoredWidth_ = 0;
};

}  // namespace fal::rt::dense
