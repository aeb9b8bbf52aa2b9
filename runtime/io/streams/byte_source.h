// Where an Input gets its bytes.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/memory.h"

namespace fal::rt {

/// Failures are Errors that begin with the label that the source was opened with.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Reads the next bytes; 0 means the end.
  virtual size_t read(char* to, size_t bytes) = 0;
  /// Known only for a regular file, which alone can `readAt`.
  virtual std::optional<uint64_t> size() const { return std::nullopt; }
  virtual size_t readAt(uint64_t /*offset*/, char* /*to*/, size_t /*bytes*/) const { return 0; }
  /// As `Memory::mapFile`.
  virtual size_t map(uint64_t /*offset*/, Memory& /*to*/) const { return 0; }
};

/// Opens a file, or standard input for `-`.
std::unique_ptr<ByteSource> openFile(const std::string& path, const std::string& label);

/// Something compressed or an archive, which can be read more than once.
struct Package {
  std::string label;
  /// A regular file, or else the bytes themselves.
  std::unique_ptr<ByteSource> file;
  std::string bytes;
  /// The files in an archive. Empty for a single compressed stream.
  std::vector<std::string> members;
  /// Its size, or that of the file that it was itself unpacked from.
  uint64_t outermostBytes = 0;

  uint64_t size() const { return file ? file->size().value_or(0) : bytes.size(); }
  size_t readAt(uint64_t offset, char* to, size_t count) const;
  /// Throws the Error for a package that cannot be unpacked.
  [[noreturn]] void refuse(const std::string& cause) const;
};

/// Whether a file that begins so is compressed or an archive. It takes 512 bytes to tell.
bool isPackage(std::string_view start);
/// Fills `members`.
void listMembers(Package& package);
/// The member that holds the graph. Throws Error with a list if that is not clear.
std::string chooseMember(const Package& package);
/// What is inside a package of gzip or zstd streams; null for any other. `owner`, if given, keeps it alive.
std::unique_ptr<ByteSource> openDecoded(const Package& package, std::shared_ptr<const Package> owner);
bool isGzip(std::string_view start);
bool isZstd(std::string_view start);
/// Opens a member, or for an empty name the single stream.
std::unique_ptr<ByteSource> openMember(std::shared_ptr<const Package> package, const std::string& member);

}  // namespace fal::rt
