// The files of this folder that the build embeds.
#pragma once

#include <string_view>
#include <utility>

namespace fal::tune {

inline constexpr std::pair<std::string_view, std::string_view> texts[] = {
#include "tune_texts.inc"
};
inline constexpr std::string_view probesSource = texts[0].second;
inline constexpr std::string_view workloadSource = texts[1].second;

}  // namespace fal::tune
