// From generated text to an executable, with the C++ compiler that built falc.
#pragma once

#include <filesystem>
#include <string>

#include "tools/falc/installation.h"
#include "tools/falc/project.h"

namespace fal {

/// `executable` appears whole or not at all. Throws std::logic_error if the generated code is refused.
void buildExecutable(const Project& project, const Installation& installation,
                     const std::filesystem::path& executable);

/// Text that changes whenever the compiler, its flags, the runtime library or one of its headers does.
std::string toolchainIdentity(const Installation& installation);

}  // namespace fal
