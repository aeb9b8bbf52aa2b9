// Which line of the source each part of a kernel comes from.
#pragma once

namespace fal::rt {

/// A program's table of these ends with one that has no kernel.
struct SourceLine {
  /// What is known of the edges that one run of a loop visits.
  enum class Edges { None, All, OfCandidates, Unknown };

  const char* kernel = nullptr;
  /// A stage from 1 up, 0 for the kernel as a whole, or -1 - n for exchange plan n.
  int stage = 0;
  /// `file:line: text`
  const char* text = nullptr;
  Edges edges = Edges::None;
  /// The binding of the loop's graph, or -1.
  int graph = -1;
};

}  // namespace fal::rt
