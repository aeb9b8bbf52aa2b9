// The examples at the end of `--help`.
#pragma once

#include <string_view>

namespace fal {

/// Those of falc as a whole if `command` is empty.
const char* examplesOf(std::string_view command);

}  // namespace fal
