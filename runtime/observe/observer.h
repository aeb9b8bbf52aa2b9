// How launches and transfers make themselves known to --profile, --trace and the progress line.
#pragma once

#include <cstddef>

#include "runtime/base/stopwatch.h"
#include "runtime/kernels/layout.h"

namespace fal::rt {

/// Where nobody looks there is none. Any thread may call it.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Whether kernels are to hand over to the driver at the end of each stage.
  virtual bool watchesStages() const = 0;
  /// Around each batch of launches for the partition that `control` belongs to.
  virtual void launching(const fal_control& control) = 0;
  virtual void launched(const fal_control& control) = 0;
  /// A copy to or from a device, which began at `start` and has just ended.
  virtual void transferred(bool toDevice, size_t bytes, double start) = 0;
};

/// Tells the observer, if there is one, of the launches that are made while it lives.
class ObservedLaunch {
 public:
  ObservedLaunch(Observer* observer, const fal_control& control) : observer_(observer), control_(control) {
    if (observer_ != nullptr) observer_->launching(control_);
  }
  ~ObservedLaunch() {
    if (observer_ != nullptr) observer_->launched(control_);
  }
  ObservedLaunch(const ObservedLaunch&) = delete;
  ObservedLaunch& operator=(const ObservedLaunch&) = delete;

 private:
  Observer* observer_;
  const fal_control& control_;
};

/// Does a copy that waits for its end, and tells the observer, if there is one.
template <class Copy>
void observeTransfer(Observer* observer, bool toDevice, size_t bytes, Copy copy) {
  const double start = observer != nullptr ? wallSeconds() : 0;
  copy();
  if (observer != nullptr) observer->transferred(toDevice, bytes, start);
}

}  // namespace fal::rt
