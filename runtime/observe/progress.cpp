#include "runtime/observe/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <utility>

#include "runtime/base/stopwatch.h"

namespace fal::rt {
namespace {

/// A run that is over sooner shows nothing.
constexpr double quietSeconds = 0.5;
constexpr std::chrono::milliseconds betweenDrawings(100);

/// Linux counts them, so the readers need not.
double bytesRead() {
  std::string key;
  double bytes = 0;
  std::ifstream("/proc/self/io") >> key >> bytes;
  return bytes;
}

size_t terminalColumns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

bool isInBackground() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

bool Progress::isWanted() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

Progress::Status Progress::loading(const std::string& path) {
  std::error_code notRegular;
  const auto size = static_cast<double>(std::filesystem::file_size(path, notRegular));
  const std::string name = path == "-" ? "standard input" : std::filesystem::path(path).filename().string();
  return [name, size = notRegular ? 0 : size, before = bytesRead()] {
    const double read = bytesRead() - before;
    if (size == 0) return fmt::format("loading {:.0f} MB  {}", read / 1e6, name);
    constexpr int width = 24;
    const double share = std::min(read / size, 1.0);
    return fmt::format("loading [{:<{}}] {:3.0f}%  {}", std::string(std::lround(share * width), '='), width,
                       100 * share, name);
  };
}

Progress::Progress()
    : start_(wallSeconds()), quietUntil_(start_ + quietSeconds), thread_([this] { redrawUntilStopped(); }) {}

Progress::~Progress() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    draw("");
  }
  stop_.notify_one();
  thread_.join();
}

void Progress::show(Status status) {
  const std::lock_guard lock(mutex_);
  status_ = std::move(status);
}

void Progress::makeWay(bool endsLine) {
  const std::lock_guard lock(mutex_);
  draw("");
  quietUntil_ = endsLine ? wallSeconds() + quietSeconds : INFINITY;
}

void Progress::redrawUntilStopped() {
  std::unique_lock lock(mutex_);
  while (!stop_.wait_for(lock, betweenDrawings, [&] { return stopping_; }))
    if (status_ && wallSeconds() >= quietUntil_ && !isInBackground())
      draw(fmt::format("{:.1f} s  {}", wallSeconds() - start_, status_()));
}

void Progress::draw(std::string text) {
  if (!std::exchange(drawn_, !text.empty()) && text.empty()) return;
  // A line that wrapped, or that held a file name's control characters, could not be erased.
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  text = "\r" + text.substr(0, terminalColumns() - 1) + "\033[K";
  std::fputs(text.c_str(), stderr);
}

}  // namespace fal::rt
