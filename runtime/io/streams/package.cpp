// Compressed files and archives, through libarchive.
#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <exception>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/io/streams/byte_source.h"
#include "runtime/io/streams/input.h"

namespace fal::rt {
namespace {

using namespace std::string_view_literals;

/// One pass over a package.
class Unpacker final : public ByteSource {
 public:
  explicit Unpacker(const Package& package, std::shared_ptr<const Package> owner = nullptr)
      : package_(package), owner_(std::move(owner)), archive_(archive_read_new(), archive_read_free) {
    archive* reader = archive_.get();
    for (const auto support :
         {archive_read_support_filter_bzip2, archive_read_support_filter_xz, archive_read_support_filter_lz4,
          archive_read_support_format_tar, archive_read_support_format_zip, archive_read_support_format_raw,
          archive_read_support_format_empty}) {
      support(reader);
    }
    archive_read_set_callback_data(reader, this);
    archive_read_set_read_callback(reader, supply);
    decoded_ = openDecoded(package, nullptr);
    if (!decoded_) archive_read_set_seek_callback(reader, seek);
    if (archive_read_open1(reader) != ARCHIVE_OK) fail();
  }

  /// Moves to the next regular file and gives its path, which is empty for a single stream.
  std::optional<std::string> nextFile() {
    for (archive_entry* entry = nullptr;;) {
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF) {
        ended_ = true;
        return std::nullopt;
      }
      if (status < ARCHIVE_WARN) fail();
      if (archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW) return "";
      if (archive_entry_filetype(entry) != AE_IFREG) continue;
      // A name that the locale cannot spell is still a file.
      const char* path = archive_entry_pathname(entry);
      ++files_;
      return path != nullptr ? path : "member " + std::to_string(files_);
    }
  }

  bool isArchive() const { return archive_format(archive_.get()) != ARCHIVE_FORMAT_EMPTY; }

  size_t read(char* to, size_t bytes) override {
    if (ended_) return 0;
    const la_ssize_t count = archive_read_data(archive_.get(), to, bytes);
    if (count < 0 || failure_) fail();
    ended_ = count == 0;
    if (ended_ && !decoded_ && package_.members.empty()) refuseUnreadBytes();
    // The checksum of a compressed archive comes after its last member.
    while (count == 0 && decoded_ && decoded_->read(block_.data(), block_.size()) > 0) {
    }
    return static_cast<size_t>(count);
  }

 private:
  /// libarchive stops quietly where the next stream does not begin as one should.
  void refuseUnreadBytes() {
    auto offset = static_cast<uint64_t>(archive_filter_bytes(archive_.get(), -1));
    while (const size_t count = package_.readAt(offset, block_.data(), block_.size())) {
      if (std::string_view(block_.data(), count).find_first_not_of('\0') != std::string_view::npos) {
        package_.refuse("bytes that are no stream follow the first " + std::to_string(offset));
      }
      offset += count;
    }
  }

  static la_ssize_t supply(archive* /*reader*/, void* data, const void** block) {
    auto& self = *static_cast<Unpacker*>(data);
    std::vector<char>& to = self.block_;
    *block = to.data();
    try {
      const size_t count = self.decoded_ ? self.decoded_->read(to.data(), to.size())
                                         : self.package_.readAt(self.offset_, to.data(), to.size());
      self.offset_ += count;
      return static_cast<la_ssize_t>(count);
    } catch (const Error&) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  static la_int64_t seek(archive* /*reader*/, void* data, la_int64_t offset, int whence) {
    auto& self = *static_cast<Unpacker*>(data);
    if (whence == SEEK_CUR) offset += static_cast<la_int64_t>(self.offset_);
    if (whence == SEEK_END) offset += static_cast<la_int64_t>(self.package_.size());
    if (offset < 0) return ARCHIVE_FATAL;
    self.offset_ = offset;
    return offset;
  }

  [[noreturn]] void fail() const {
    if (failure_) std::rethrow_exception(failure_);
    const char* cause = archive_error_string(archive_.get());
    package_.refuse(cause != nullptr ? std::string(trimmed(cause)) : "");
  }

  const Package& package_;
  std::shared_ptr<const Package> owner_;
  std::vector<char> block_ = std::vector<char>(size_t{1} << 16);
  uint64_t offset_ = 0;
  size_t files_ = 0;
  bool ended_ = false;
  std::unique_ptr<ByteSource> decoded_;
  /// What `supply` could not throw through libarchive.
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

bool isLitter(const std::string& path) {
  return path.find("__MACOSX/") != std::string::npos || startsWith(plainName(path), ".");
}

bool isDocument(const std::string& path) {
  const std::string name = plainName(path);
  return startsWith(name, "readme") || startsWith(name, "license") || endsWith(name, ".md") ||
         endsWith(name, ".html") || endsWith(name, ".pdf");
}

/// SuiteSparse keeps the matrix in NAME/NAME.mtx, beside others that describe it.
bool isNamedAfterFolder(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash != std::string::npos && plainName(path) == plainName(path.substr(0, slash)) + ".mtx";
}

}  // namespace

size_t Package::readAt(uint64_t offset, char* to, size_t count) const {
  if (offset >= size()) return 0;
  return file ? file->readAt(offset, to, count) : bytes.copy(to, count, offset);
}

void Package::refuse(const std::string& cause) const {
  throw Error(label + ": cannot be unpacked, and may be cut off or corrupt" +
              (cause.empty() ? "" : " (" + cause + ")"));
}

bool isPackage(std::string_view start) {
  for (const std::string_view magic :
       {"\xfd\x37zXZ\0"sv, "\x04\x22\x4d\x18"sv, "PK\x03\x04"sv, "PK\x05\x06"sv}) {
    if (startsWith(start, magic)) return true;
  }
  const auto holds = [&](size_t place, std::string_view bytes) {
    return start.size() > place && startsWith(start.substr(place), bytes);
  };
  const bool bzip2 = holds(0, "BZh") && (holds(4, "1AY&SY") || holds(4, "\x17\x72\x45"));
  return bzip2 || isGzip(start) || isZstd(start) || holds(257, "ustar\0"sv) || holds(257, "ustar  \0"sv);
}

void listMembers(Package& package) {
  Unpacker unpacker(package);
  while (const auto path = unpacker.nextFile()) {
    if (path->empty()) return;
    if (!isLitter(*path)) package.members.push_back(*path);
  }
  if (package.members.empty() && unpacker.isArchive())
    throw Error(package.label + ": the archive holds no file");
}

std::string chooseMember(const Package& package) {
  using Rule = bool (*)(const std::string&);
  const std::array<Rule, 5> rules{
      isNamedAfterFolder,
      [](const std::string& path) { return startsWith(plainName(path), "out."); },
      [](const std::string& path) { return endsWith(plainName(path), ".e"); },
      [](const std::string& path) {
        return startsWith(plainName(path), "ratings.") || plainName(path) == "u.data";
      },
      [](const std::string& path) { return !isDocument(path); },
  };
  const auto& members = package.members;
  for (const Rule rule : rules) {
    if (std::count_if(members.begin(), members.end(), rule) == 1) {
      return *std::find_if(members.begin(), members.end(), rule);
    }
  }
  std::string list;
  for (size_t i = 0; i < std::min<size_t>(members.size(), 20); ++i) list += (i > 0 ? ", " : "") + members[i];
  throw Error(package.label + ": cannot tell which member is the graph: " + list +
              (members.size() > 20 ? ", ..." : "") + "; unpack the one you mean, or pipe it to '-'");
}

std::unique_ptr<ByteSource> openMember(std::shared_ptr<const Package> package, const std::string& member) {
  const Package& contents = *package;
  if (auto decoded = member.empty() ? openDecoded(contents, package) : nullptr) return decoded;
  auto unpacker = std::make_unique<Unpacker>(contents, std::move(package));
  for (auto path = unpacker->nextFile(); path && *path != member;) path = unpacker->nextFile();
  return unpacker;
}

}  // namespace fal::rt
