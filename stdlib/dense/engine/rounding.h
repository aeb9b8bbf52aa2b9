// Whole numbers of blocks.
#pragma once

namespace fal::rt::dense {

inline long ceiling(long a, long b) { return (a + b - 1) / b; }
inline long roundUp(long a, long step) { return ceiling(a, step) * step; }

}  // namespace fal::rt::dense
