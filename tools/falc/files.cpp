#include "tools/falc/files.h"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "tools/falc/failure.h"

namespace fal {

namespace fs = std::filesystem;

namespace {

volatile std::sig_atomic_t heldSignal = 0;

}  // namespace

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
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    handlers_[signal] = std::signal(signal, [](int caught) { heldSignal = caught; });
    if (handlers_[signal] == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

bool ScratchFolder::interrupted() { return heldSignal != 0; }

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  for (const auto& [signal, handler] : handlers_) std::signal(signal, handler);
  if (heldSignal != 0) std::raise(heldSignal);
}

}  // namespace fal
