// The line on a terminal that says what a long run is doing.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace fal::rt {

class Progress {
 public:
  /// Called from another thread.
  using Status = std::function<std::string()>;

  /// Whether standard error is a terminal that can redraw a line.
  static bool isWanted();
  /// The status of reading this file, from now on.
  static Status loading(const std::string& path);

  Progress();
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Nothing is drawn while the status is null. Once this returns, the one before is not called again.
  void show(Status status);
  /// Erases the line for other text. If that does not end its own line, nothing is drawn until some does.
  void makeWay(bool endsLine);

 private:
  void redrawUntilStopped();
  void draw(std::string text);

  std::mutex mutex_;
  std::condition_variable stop_;
  bool stopping_ = false;
  bool drawn_ = false;
  Status status_;
  double start_;
  double quietUntil_;
  std::thread thread_;
};

}  // namespace fal::rt
