// Where falc keeps what it makes for a user. A folder is empty if the user has no home and has named no
// other.
#pragma once

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string>

namespace fal::rt {

/// Empty if it is not set.
inline std::string environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Services and batch jobs often run without HOME, so the password file serves then.
inline std::filesystem::path homeFolder() {
  if (std::string home = environmentVariable("HOME"); !home.empty()) return home;
  passwd entry{};
  passwd* found = nullptr;
  std::string room(size_t{16} << 10, '\0');
  getpwuid_r(getuid(), &entry, room.data(), room.size(), &found);
  return found != nullptr && found->pw_dir != nullptr ? found->pw_dir : "";
}

/// What `ownVariable` names, or else `name` in the XDG folder that `xdgVariable` names or that is `inHome`.
inline std::filesystem::path userFolder(const char* ownVariable, const char* xdgVariable, const char* inHome,
                                        const char* name) {
  if (std::string own = environmentVariable(ownVariable); !own.empty()) return own;
  if (const std::filesystem::path xdg = environmentVariable(xdgVariable); !xdg.empty()) return xdg / name;
  const std::filesystem::path home = homeFolder();
  return home.empty() ? home : home / inHome / name;
}

/// For executables and partitions.
inline std::filesystem::path cacheFolder() {
  return userFolder("FALC_CACHE", "XDG_CACHE_HOME", ".cache", "falc");
}

inline std::filesystem::path tuningFolder() {
  return userFolder("FALC_TUNING", "XDG_CONFIG_HOME", ".config", "falc/tuning");
}

}  // namespace fal::rt
