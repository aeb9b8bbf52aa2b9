#include "tools/falc/cache.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SHA256.h>
#include <llvm/Support/xxhash.h>

#include <chrono>
#include <cstring>
#include <fstream>

#include "runtime/base/user_folders.h"
#include "tools/falc/failure.h"
#include "tools/falc/files.h"
#include "tools/falc/host_compiler.h"

namespace fal {

namespace fs = std::filesystem;

namespace {

constexpr std::chrono::hours keptFor(30 * 24);

fs::path makeCacheFolder() {
  try {
    const fs::path cache = rt::cacheFolder();
    if (cache.empty()) throw Failure("there is no home folder");
    fs::path folder = fs::absolute(cache) / "programs";
    makeFolder(folder);
    return folder;
  } catch (const Failure& failure) {
    throw Failure(std::string(failure.what()) + "; set FALC_CACHE to a folder for falc's cache");
  }
}

constexpr const char* extension = ".falc";

/// The name is there for whoever looks at the list of processes.
std::string entryName(const Project& project, const Installation& installation) {
  const GeneratedProgram& code = project.code;
  const std::string content = fmt::format("{} {} {}{}{}", code.host.size(), code.kernels.size(), code.host,
                                          code.kernels, toolchainIdentity(installation));
  const std::string digest = llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(content)), true);
  return project.name.substr(0, 64) + "-" + digest.substr(0, 32) + extension;
}

/// An entry ends in a hash of the rest, which the loader ignores.
std::string sealOf(llvm::StringRef executable) { return fmt::format("{:016x}", llvm::xxHash64(executable)); }

bool isSound(const fs::path& entry) {
  const auto file = llvm::MemoryBuffer::getFile(entry.string(), false, false);
  const size_t sealBytes = sealOf("").size();
  const llvm::StringRef bytes = file ? (*file)->getBuffer() : "";
  return bytes.size() > sealBytes && bytes.endswith(sealOf(bytes.drop_back(sealBytes)));
}

void buildEntry(const Project& project, const Installation& installation, const fs::path& entry) {
  const ScratchFolder scratch(entry.parent_path());
  const fs::path built = scratch.path() / "entry";
  buildExecutable(project, installation, built);
  const auto file = llvm::MemoryBuffer::getFile(built.string(), false, false);
  if (!file || !(std::ofstream(built, std::ios::app) << sealOf((*file)->getBuffer()) << std::flush))
    throw Failure("cannot write " + entry.string() + ": " + std::strerror(errno));
  fs::rename(built, entry);
}

/// Another process may be removing the same entries, so failures are no concern.
void removeUnused(const fs::path& folder) {
  const auto limit = fs::file_time_type::clock::now() - keptFor;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored))
    if (entry.path().extension() == extension && entry.last_write_time(ignored) < limit)
      fs::remove(entry.path(), ignored);
}

}  // namespace

fs::path cachedExecutable(const Project& project, const Installation& installation) {
  const fs::path folder = makeCacheFolder();
  fs::path executable = folder / entryName(project, installation);
  // Marks the entry as used. A cache that cannot be written still serves what it has.
  std::error_code ignored;
  fs::last_write_time(executable, fs::file_time_type::clock::now(), ignored);
  if (!isSound(executable)) {
    removeUnused(folder);
    buildEntry(project, installation, executable);
  }
  return executable;
}

}  // namespace fal
