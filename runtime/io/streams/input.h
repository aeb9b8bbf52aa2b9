// The bytes of a file, a pipe, or whatever is inside a compressed file or an archive.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/memory.h"

namespace fal::rt {

class ByteSource;
struct Package;

class Input {
 public:
  /// Opens `path`, or standard input for `-`. In an archive it finds the graph.
  explicit Input(const std::string& path);
  Input(Input&& other) noexcept;
  Input& operator=(Input&& other) noexcept;
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  /// For messages: the path, and the member of an archive.
  const std::string& label() const { return label_; }
  /// The file's own name in lower case, without its folder or a suffix such as `.gz`.
  std::string name() const;
  /// The file beside this one that has another extension; null if there is none.
  std::unique_ptr<Input> sibling(const std::string& extension) const;

  /// The next bytes, which stay unread: at least `bytes` of them, unless the input ends first.
  std::string_view peek(size_t bytes);
  /// Moves past bytes that `peek` has shown.
  void skip(size_t bytes) { taken_ += bytes; }
  /// Reads fewer than `bytes` only at the end.
  size_t read(char* to, size_t bytes);

  /// The length of an input of which nothing has been read. One that cannot seek is taken into memory.
  uint64_t size();
  /// How many bytes have been skipped, if none has been read.
  uint64_t skipped() const { return taken_; }
  /// Reads at any place below `size()`, from any thread.
  void readAt(uint64_t offset, void* to, size_t bytes) const;
  /// The same bytes, mapped where they lie in a regular file.
  Memory map(uint64_t offset, size_t bytes) const;

  /// Throws Error with the label and the cause.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  Input(std::shared_ptr<const Package> package, const std::string& member);
  void unwrap(int depth);
  void open(std::shared_ptr<const Package> package, const std::string& member);
  std::string_view peekAll();

  std::string label_;
  /// The path in the file system, or in `archive_` if there is one.
  std::string path_;
  std::shared_ptr<const Package> archive_;
  std::unique_ptr<ByteSource> source_;
  std::string buffer_;
  size_t taken_ = 0;
  /// Of the file that this was unpacked from.
  uint64_t packedBytes_ = 0;
  bool ended_ = false;
};

/// The last part of a path in lower case, without a suffix that stands for compression.
std::string plainName(std::string_view path);
/// `path` without a suffix that stands for compression.
std::string_view withoutCompression(std::string_view path);

}  // namespace fal::rt
