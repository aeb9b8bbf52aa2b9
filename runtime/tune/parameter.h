// A number that `falc tune` may choose.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fal::rt {

struct TunedParameter {
  std::string name;
  /// The first is the default.
  std::vector<int64_t> choices;
};

}  // namespace fal::rt
