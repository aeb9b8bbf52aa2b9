// The one way in which the runtime fails.
#pragma once

#include <stdexcept>

namespace fal::rt {

/// Its text is for the user: the place, the cause and, where there is one, what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace fal::rt
