// Tells a pivot from the rounding error of the sum that made it.
#pragma once

#include "stdlib/dense/team/courier.h"

namespace fal::rt::dense {

/// Fails at the first pivot of LU's factors that is not finite, or is only noise.
void refuseWeakPivots(Team& team, Courier& courier, const Tiling& tiling, const Views& factors);

}  // namespace fal::rt::dense
