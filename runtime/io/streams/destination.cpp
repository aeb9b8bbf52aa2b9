#include "runtime/io/streams/destination.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <omp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "runtime/base/error.h"
#include "runtime/base/parallel.h"
#include "runtime/base/text.h"
#include "runtime/io/streams/input.h"

namespace fal::rt {
namespace {

/// While one lives, a closed pipe or a limit on the size of files fails the write instead of ending the
/// process.
class QuietSignals {
 public:
  QuietSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGPIPE);
    sigaddset(&signals_, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals_, &before_);
  }
  ~QuietSignals() {
    const timespec now{};
    while (sigtimedwait(&signals_, nullptr, &now) > 0) {
    }
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }
  QuietSignals(const QuietSignals&) = delete;
  QuietSignals& operator=(const QuietSignals&) = delete;

 private:
  sigset_t signals_{};
  sigset_t before_{};
};

bool isIgnored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

/// With its slash; empty for the current folder.
std::string folderOf(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

/// The file at the end of any symbolic links, which need not exist.
std::string followLinks(std::string path) {
  for (int depth = 0; depth < 40; ++depth) {
    std::string link(PATH_MAX, '\0');
    const ssize_t length = readlink(path.c_str(), link.data(), link.size());
    if (length <= 0) break;
    link.resize(length);
    path = link[0] == '/' ? link : folderOf(path).append(link);
  }
  return path;
}

bool isOpenAs(const struct stat& file, int descriptor) {
  struct stat other {};
  return fstat(descriptor, &other) == 0 && other.st_dev == file.st_dev && other.st_ino == file.st_ino;
}

std::string descriptorPath(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

/// Calls `create` with hidden names beside `target` until one is free. Gives that name, or nothing on
/// failure.
std::string claimName(const std::string& target, const std::function<bool(const char*)>& create) {
  for (int attempt = 0;; ++attempt) {
    std::string name = folderOf(target) + ".falc-" + std::to_string(getpid()) + "-" + std::to_string(attempt);
    if (create(name.c_str())) return name;
    if (errno != EEXIST) return "";
  }
}

}  // namespace

std::string formatExtension(const std::string& path) {
  const std::string name = plainName(path);
  return name.substr(std::min(name.rfind('.'), name.size()));
}

Destination::Destination(const std::string& path)
    : label_(path), signalsIgnored_(isIgnored(SIGPIPE) && isIgnored(SIGXFSZ)) {
  if (path.empty() || path == "-") {
    label_ = "standard output";
    stream_ = stdout;
    return;
  }
  extension_ = formatExtension(path);
  try {
    open(path);
    startCompression(lowerCase(path.substr(withoutCompression(path).size())));
  } catch (const Error&) {
    discard();
    throw;
  }
}

Destination::~Destination() { discard(); }

void Destination::open(const std::string& path) {
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  check(exists || errno == ENOENT);
  if (exists && isOpenAs(status, STDOUT_FILENO)) {
    stream_ = stdout;
  } else if (exists && (!S_ISREG(status.st_mode) || isOpenAs(status, STDERR_FILENO))) {
    stream_ = std::fopen(path.c_str(), "ae");
    check(stream_ != nullptr);
  } else {
    check(!exists || access(path.c_str(), W_OK) == 0);
    openReplacement(followLinks(path));
    if (exists) fchmod(fileno(stream_), status.st_mode & 0777);
  }
}

void Destination::openReplacement(const std::string& path) {
  target_ = path;
  // A file without a name leaves nothing behind even if the process is killed. Not every file system has
  // them.
  int descriptor = ::open((folderOf(path) + ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor >= 0 && access(descriptorPath(descriptor).c_str(), F_OK) != 0)
    close(std::exchange(descriptor, -1));
  if (descriptor < 0) {
    temporary_ = claimName(target_, [&](const char* name) {
      descriptor = ::open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
      return descriptor >= 0;
    });
  }
  check(descriptor >= 0);
  stream_ = fdopen(descriptor, "w");
  check(stream_ != nullptr);
}

void Destination::startCompression(const std::string& suffix) {
  if (suffix.empty()) return;
  std::string filter = suffix.substr(1);
  if (suffix == ".gz") filter = "gzip";
  if (suffix == ".bz2") filter = "bzip2";
  if (suffix == ".zst") filter = "zstd";
  compressor_ = archive_write_new();
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  const bool started = archive_write_add_filter_by_name(compressor_, filter.c_str()) == ARCHIVE_OK &&
                       archive_write_set_format_raw(compressor_) == ARCHIVE_OK &&
                       archive_write_set_bytes_in_last_block(compressor_, 1) == ARCHIVE_OK &&
                       archive_write_open_FILE(compressor_, stream_) == ARCHIVE_OK &&
                       archive_write_header(compressor_, entry.get()) == ARCHIVE_OK;
  if (!started) fail("cannot compress with " + filter);
}

void Destination::write(std::string_view bytes) {
  if (stream_ == nullptr) fail("cannot write after the file is complete");
  if (bytes.empty()) return;
  // Blocking signals takes three system calls, which would double the cost of each printf.
  std::optional<QuietSignals> quiet;
  if (!signalsIgnored_) quiet.emplace();
  check(compressor_ != nullptr ? archive_write_data(compressor_, bytes.data(), bytes.size()) >= 0
                               : std::fwrite(bytes.data(), 1, bytes.size(), stream_) == bytes.size());
  if (copy) copy(bytes);
}

void Destination::synchronise() {
  const QuietSignals quiet;
  check(std::fflush(stream_) == 0 && fdatasync(fileno(stream_)) == 0);
}

void Destination::writeItems(int64_t count,
                             const std::function<void(int64_t, int64_t, std::string&)>& format) {
  constexpr int64_t piece = int64_t{1} << 15;
  std::vector<std::string> texts(4 * static_cast<size_t>(omp_get_max_threads()));
  const int64_t round = piece * static_cast<int64_t>(texts.size());
  for (int64_t first = 0; first < count; first += round) {
    const auto pieces = static_cast<size_t>((std::min(round, count - first) + piece - 1) / piece);
    parallelFor(pieces, [&](size_t i) {
      // Neighbours in the vector share a cache line, so the string is filled elsewhere.
      std::string text = std::move(texts[i]);
      text.clear();
      const int64_t begin = first + static_cast<int64_t>(i) * piece;
      format(begin, std::min(count, begin + piece), text);
      texts[i] = std::move(text);
    });
    for (size_t i = 0; i < pieces; ++i) write(texts[i]);
  }
}

void Destination::commit() {
  if (stream_ == nullptr) return;
  const QuietSignals quiet;
  if (compressor_ != nullptr) {
    check(archive_write_close(compressor_) == ARCHIVE_OK);
    archive_write_free(std::exchange(compressor_, nullptr));
  }
  check(std::fflush(stream_) == 0);
  if (std::ferror(stream_) != 0) fail("cannot write: some of the output was lost");
  if (stream_ == stdout) return;
  if (target_.empty()) {
    check(std::fclose(std::exchange(stream_, nullptr)) == 0);
  } else {
    putInPlace();
  }
}

void Destination::putInPlace() {
  if (temporary_.empty()) {
    const std::string unnamed = descriptorPath(fileno(stream_));
    temporary_ = claimName(target_, [&](const char* name) {
      return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    });
    check(!temporary_.empty());
  }
  check(std::fclose(std::exchange(stream_, nullptr)) == 0);
  check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
}

void Destination::discard() {
  const QuietSignals quiet;
  if (compressor_ != nullptr) archive_write_free(std::exchange(compressor_, nullptr));
  if (stream_ != nullptr && stream_ != stdout)
    static_cast<void>(std::fclose(std::exchange(stream_, nullptr)));
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Destination::check(bool succeeded) const {
  if (!succeeded) fail("cannot write: " + std::generic_category().message(errno));
}

void Destination::fail(const std::string& cause) const { throw Error(label_ + ": " + cause); }

}  // namespace fal::rt
