// Where an object's values are while they are not all in every rank's memory.
#pragma once

#include <memory>

#include "runtime/program/dense.h"

namespace fal::rt::dense {

/// All ranks call these together.
class Away {
 public:
  virtual ~Away() = default;
  /// Puts all values into the object's memory on rank 0, or on every rank.
  virtual void bring(Dense& dense, bool everywhere) = 0;
  /// The same values for an object of the same shape; or null, if they are to be collected for that.
  virtual std::unique_ptr<Away> copy(Dense& /*source*/, Dense& /*target*/) { return nullptr; }
};

}  // namespace fal::rt::dense
