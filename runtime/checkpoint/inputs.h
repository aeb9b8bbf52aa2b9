// The files that a run has read, by which its checkpoint knows whether it is the same run.
#pragma once

#include <future>
#include <map>
#include <string>

namespace fal::rt {

class InputFiles {
 public:
  /// Starts to take the file's checksum. Throws Error if it is one that cannot be read twice, such as a pipe.
  void note(const std::string& path);
  /// Whether a file that was noted is as it was then. The program itself may have replaced it.
  bool isIntact(const std::string& path) const;
  /// Gives a function, for any thread, that describes the intact ones.
  std::function<std::string()> description() const;
  /// Notes the files of a description, and gives the first that is not as described, or nothing.
  std::string firstChanged(std::string_view described);

 private:
  struct File {
    /// The size, and the time of the last change.
    std::pair<uint64_t, int64_t> stamp;
    std::shared_future<uint32_t> checksum;
  };

  std::map<std::string, File> files_;
};

}  // namespace fal::rt
