// Where written bytes go.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <string_view>

struct archive;

namespace fal::rt {

/// The extension that chooses a file's format, in lower case and with its dot.
std::string formatExtension(const std::string& path);

/// Standard output, a device or pipe, or a file that appears whole at `commit` or not at all. A name that
/// ends in `.gz`, `.bz2`, `.xz`, `.zst` or `.lz4` is compressed. Every failure is an Error.
class Destination {
 public:
  /// An empty path, or `-`, is standard output.
  explicit Destination(const std::string& path);
  ~Destination();
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;

  const std::string& extension() const { return extension_; }

  void write(std::string_view bytes);
  /// Writes what `format(begin, end, text)` appends for the items 0 up to `count`, in order. Ranges of them
  /// are formatted in parallel.
  void writeItems(int64_t count, const std::function<void(int64_t, int64_t, std::string&)>& format);
  /// Waits until what has been written to a file is on its disk.
  void synchronise();
  void commit();

  /// Also gets all that is written, if it is set.
  std::function<void(std::string_view)> copy;

  /// Throws Error with the name and the cause.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  void open(const std::string& path);
  void openReplacement(const std::string& path);
  void startCompression(const std::string& suffix);
  void putInPlace();
  void discard();
  void check(bool succeeded) const;

  std::string label_;
  /// Whether the process ignores the signals of a failed write, as generated programs do.
  bool signalsIgnored_;
  std::string extension_;
  FILE* stream_ = nullptr;
  archive* compressor_ = nullptr;
  /// The file to replace, if there is one, and the name that its replacement has meanwhile, if it has one.
  std::string target_;
  std::string temporary_;
};

}  // namespace fal::rt
