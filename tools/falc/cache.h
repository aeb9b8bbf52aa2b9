// The executables of `falc run`, kept by content.
#pragma once

#include <filesystem>

#include "tools/falc/installation.h"
#include "tools/falc/project.h"

namespace fal {

/// Builds the project unless the cache has it. Any number of processes may do so at once.
std::filesystem::path cachedExecutable(const Project& project, const Installation& installation);

}  // namespace fal
