// The skeletons of runtime/kernels/, which the build embeds.
#pragma once

#include <string>
#include <string_view>

namespace fal::rt {

/// `source` with each `#include "file"` replaced by that embedded file.
std::string withSkeletons(std::string_view source);

}  // namespace fal::rt
