#include "runtime/io/streams/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/io/streams/byte_source.h"

namespace fal::rt {
namespace {

constexpr std::array<std::string_view, 6> compressionSuffixes{"", ".gz", ".bz2", ".xz", ".zst", ".lz4"};

class FileSource final : public ByteSource {
 public:
  FileSource(const std::string& path, std::string label)
      : label_(std::move(label)),
        descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail("cannot open");
    struct stat status {};
    if (fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) && lseek(descriptor_, 0, SEEK_CUR) == 0) {
      size_ = status.st_size;
    }
  }
  ~FileSource() override { close(descriptor_); }
  FileSource(const FileSource&) = delete;
  FileSource& operator=(const FileSource&) = delete;

  size_t read(char* to, size_t bytes) override {
    return retried([&] { return ::read(descriptor_, to, bytes); });
  }
  std::optional<uint64_t> size() const override { return size_; }
  size_t readAt(uint64_t offset, char* to, size_t bytes) const override {
    return retried([&] { return pread(descriptor_, to, bytes, static_cast<off_t>(offset)); });
  }
  size_t map(uint64_t offset, Memory& to) const override {
    return size_ ? to.mapFile(descriptor_, offset) : 0;
  }

 private:
  [[noreturn]] void fail(const std::string& action) const {
    const std::string cause = std::generic_category().message(errno);
    throw Error(label_ + ": " + action + ": " + cause);
  }

  template <class Call>
  size_t retried(const Call& call) const {
    for (;;) {
      const ssize_t count = call();
      if (count >= 0) return static_cast<size_t>(count);
      if (errno != EINTR) fail("cannot read");
    }
  }

  std::string label_;
  int descriptor_;
  std::optional<uint64_t> size_;
};

/// Stops what unpacks to far more than any graph does, before it fills the memory.
class LimitedSource final : public ByteSource {
 public:
  LimitedSource(std::unique_ptr<ByteSource> inner, uint64_t packedBytes, std::string label)
      : inner_(std::move(inner)),
        left_(std::max(alwaysAllowed, packedBytes * mostRatio)),
        label_(std::move(label)) {}

  size_t read(char* to, size_t bytes) override {
    const size_t count = inner_->read(to, bytes);
    if (count > left_)
      throw Error(
          label_ +
          ": it unpacks to more than 256 MiB and 500 times its size; if that is right, unpack it first");
    left_ -= count;
    return count;
  }

 private:
  static constexpr uint64_t alwaysAllowed = uint64_t{256} << 20;
  static constexpr uint64_t mostRatio = 500;

  std::unique_ptr<ByteSource> inner_;
  uint64_t left_;
  std::string label_;
};

}  // namespace

std::unique_ptr<ByteSource> openFile(const std::string& path, const std::string& label) {
  return std::make_unique<FileSource>(path, label);
}

std::string_view withoutCompression(std::string_view path) {
  const std::string lower = lowerCase(path);
  for (const std::string_view suffix : compressionSuffixes) {
    if (!suffix.empty() && endsWith(lower, suffix)) return path.substr(0, path.size() - suffix.size());
  }
  return path;
}

std::string plainName(std::string_view path) {
  return lowerCase(withoutCompression(path.substr(path.rfind('/') + 1)));
}

Input::Input(const std::string& path)
    : label_(path == "-" ? "standard input" : path), path_(path), source_(openFile(path, label_)) {
  unwrap(0);
}

Input::Input(std::shared_ptr<const Package> package, const std::string& member) {
  open(std::move(package), member);
  unwrap(1);
}

Input::Input(Input&&) noexcept = default;
Input& Input::operator=(Input&&) noexcept = default;
Input::~Input() = default;

void Input::unwrap(int depth) {
  for (; isPackage(peek(512)); ++depth) {
    if (depth == 4) fail("archives are nested too deeply");
    auto package = std::make_shared<Package>();
    package->label = label_;
    if (source_->size()) {
      package->file = std::move(source_);
    } else {
      peekAll();
      package->bytes = std::move(buffer_);
    }
    package->outermostBytes = depth == 0 ? package->size() : packedBytes_;
    listMembers(*package);
    open(package, package->members.empty() ? "" : chooseMember(*package));
  }
}

void Input::open(std::shared_ptr<const Package> package, const std::string& member) {
  if (!member.empty()) {
    label_ = package->label + "(" + member + ")";
    path_ = member;
    archive_ = package;
  }
  packedBytes_ = package->outermostBytes;
  source_ = std::make_unique<LimitedSource>(openMember(std::move(package), member), packedBytes_, label_);
  buffer_.clear();
  taken_ = 0;
  ended_ = false;
}

std::string Input::name() const { return plainName(path_); }

std::unique_ptr<Input> Input::sibling(const std::string& extension) const {
  const std::string_view own = withoutCompression(path_);
  const std::string stem(own.substr(0, own.rfind('.')));
  for (const std::string_view suffix : compressionSuffixes) {
    const std::string path = stem + extension + std::string(suffix);
    if (archive_ == nullptr) {
      if (access(path.c_str(), F_OK) == 0) return std::make_unique<Input>(path);
    } else if (std::count(archive_->members.begin(), archive_->members.end(), path) > 0) {
      return std::make_unique<Input>(Input(archive_, path));
    }
  }
  return nullptr;
}

std::string_view Input::peek(size_t bytes) {
  size_t filled = buffer_.size();
  if (!ended_ && filled - taken_ < bytes) {
    buffer_.resize(taken_ + bytes);
    while (!ended_ && filled < buffer_.size()) {
      const size_t count = source_->read(buffer_.data() + filled, buffer_.size() - filled);
      ended_ = count == 0;
      filled += count;
    }
    buffer_.resize(filled);
  }
  return std::string_view(buffer_).substr(taken_);
}

std::string_view Input::peekAll() {
  while (!ended_) peek(buffer_.size() + (size_t{1} << 20));
  return peek(0);
}

size_t Input::read(char* to, size_t bytes) {
  size_t filled = buffer_.copy(to, bytes, taken_);
  taken_ += filled;
  while (!ended_ && filled < bytes) {
    const size_t count = source_->read(to + filled, bytes - filled);
    ended_ = count == 0;
    filled += count;
  }
  return filled;
}

uint64_t Input::size() {
  const auto known = source_->size();
  return known ? *known : peekAll().size();
}

void Input::readAt(uint64_t offset, void* to, size_t bytes) const {
  char* next = static_cast<char*>(to);
  while (bytes > 0) {
    const size_t count =
        offset < buffer_.size() ? buffer_.copy(next, bytes, offset) : source_->readAt(offset, next, bytes);
    if (count == 0) fail("the file is cut off");
    next += count;
    offset += count;
    bytes -= count;
  }
}

Memory Input::map(uint64_t offset, size_t bytes) const {
  Memory memory(bytes);
  const size_t mapped = source_->map(offset, memory);
  readAt(offset + mapped, static_cast<char*>(memory.data()) + mapped, bytes - mapped);
  return memory;
}

void Input::fail(const std::string& cause) const { throw Error(label_ + ": " + cause); }

}  // namespace fal::rt
