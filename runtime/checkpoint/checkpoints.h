// The checkpoints of one run: when they are due, and whether the one that is there is this run's.
#pragma once

#include <future>
#include <optional>

#include "runtime/checkpoint/archive.h"
#include "runtime/checkpoint/inputs.h"
#include "runtime/checkpoint/journal.h"
#include "runtime/checkpoint/saved.h"

namespace fal::rt {

struct Session;

/// Rank 0 alone touches the folder. All but `noteInput` are collectives.
class Checkpoints {
 public:
  /// Throws Error, and changes nothing, if the folder has a checkpoint that is not this run's.
  explicit Checkpoints(Session& session);
  ~Checkpoints();
  Checkpoints(const Checkpoints&) = delete;
  Checkpoints& operator=(const Checkpoints&) = delete;

  /// The save point at which the run goes on, or 0.
  int resumeAt() const { return resumeAt_; }
  void noteInput(const std::string& path);
  /// Stays true until the next `pass`.
  bool due();
  /// Restores the variables if the run has yet to go on, and otherwise saves them. Throws Quit if it must
  /// then stop.
  void pass(int savePoint, std::initializer_list<Saved> variables);
  /// The run has ended, so the next starts afresh.
  void discard();

 private:
  enum class Call { None, Time, Signal };

  void claimFolder();
  void adopt(const std::string& archive);
  std::string arguments() const;
  void save(int savePoint, std::initializer_list<Saved> variables);
  void awaitWriting();
  [[noreturn]] void refuse(const std::string& what) const;

  Session& session_;
  const std::string folder_;
  std::unique_ptr<FILE, int (*)(FILE*)> lock_;
  InputFiles inputs_;
  std::optional<Journal> journal_;
  int resumeAt_ = 0;
  Entries found_;
  Call call_ = Call::None;
  double lastSave_;
  std::future<void> writing_;
};

}  // namespace fal::rt
