// How `falc` fails. Any other exception that reaches `main` is a bug in falc.
#pragma once

#include <stdexcept>

namespace fal {

/// Something that the user can mend.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace fal
