// Where falc keeps executables and partitions.
#pragma once

#include <cstdlib>
#include <filesystem>

namespace fal::rt {

/// Empty if the user has no home folder and has named no other.
inline std::filesystem::path cacheFolder() {
  const auto within = [](const char* variable, const char* rest) {
    const char* folder = std::getenv(variable);
    return folder != nullptr && *folder != '\0' ? std::filesystem::path(folder) / rest
                                                : std::filesystem::path();
  };
  for (const auto& folder :
       {within("FALC_CACHE", ""), within("XDG_CACHE_HOME", "falc"), within("HOME", ".cache/falc")})
    if (!folder.empty()) return folder;
  return {};
}

}  // namespace fal::rt
