// Files and folders, with errors that name them.
#pragma once

#include <filesystem>
#include <map>
#include <string_view>

namespace fal {

/// Each throws Failure if it cannot do its job.
void makeFolder(const std::filesystem::path& folder);
void writeFile(const std::filesystem::path& path, std::string_view text);

/// A new folder in `parent`, removed with all that it holds. Ctrl-C and its like wait for that.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::filesystem::path& parent);
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// Whether a signal is waiting, so that long work should give up.
  static bool interrupted();

 private:
  std::filesystem::path path_;
  std::map<int, void (*)(int)> handlers_;
};

}  // namespace fal
