// Handing this process over to another program. Each function throws Failure if that cannot be started.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fal {

/// Replaces this process, so that the streams, the signals and the exit status are the executable's own.
[[noreturn]] void become(const std::filesystem::path& executable, std::string name,
                         std::vector<std::string> arguments);

/// The same under mpirun.
[[noreturn]] void becomeRanks(const std::filesystem::path& executable, int ranks,
                              const std::vector<std::string>& arguments);

}  // namespace fal
