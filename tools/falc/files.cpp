#include "tools/falc/files.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "tools/falc/failure.h"

namespace fal {

namespace fs = std::filesystem;

void makeFolder(const fs::path& folder) {
  std::error_code problem;
  fs::create_directories(folder, problem);
  if (problem) throw Failure("cannot make the folder " + folder.string() + ": " + problem.message());
}

void writeFile(const fs::path& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  if (!file) throw Failure("cannot write " + path.string() + ": " + std::strerror(errno));
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::string name = parent / ".falc-XXXXXX";
  if (!mkdtemp(name.data()))
    throw Failure("cannot write in " + parent.string() + ": " + std::strerror(errno));
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace fal
