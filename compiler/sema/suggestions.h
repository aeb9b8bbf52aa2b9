// What a user may have meant by an unknown name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fal::sema {

/// "; did you mean 'x'?" for the nearest of `candidates`, or nothing if none is near.
std::string suggestion(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace fal::sema
