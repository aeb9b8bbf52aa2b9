// A text input: its first lines to look at, and then all of it in chunks for many threads.
#pragma once

#include <functional>

#include "runtime/comm/team.h"
#include "runtime/io/streams/input.h"
#include "runtime/io/text/tokenizer.h"

namespace fal::rt {

class TextFile {
 public:
  /// Skips a byte-order mark. Throws Error for what is not text or is plainly no graph.
  /// Every rank of a `team` sees the head, and parses its own share of the rest.
  explicit TextFile(Input& input, Team* team = nullptr);

  Team& team() const { return team_; }
  Input& input() const { return input_; }
  /// The first lines: all opening comments and a fair sample of what follows. Valid until `consume`.
  std::string_view head() const { return head_; }
  bool headIsAll() const { return headIsAll_; }
  /// Moves past lines of the head.
  void consume(size_t bytes, int64_t lines);
  void consume(const Tokenizer& rows) { consume(rows.bytesRead(), rows.linesRead()); }

  enum class Order { Any, Serial };
  /// Gives the rest of the file to `parse` in numbered chunks of whole rows. An Error that it throws gets the
  /// file and the line of the current row; of several, the first in the file is reported.
  void forEachChunk(Dialect dialect, Order order, const std::function<void(size_t, Tokenizer&)>& parse);
  /// The same for formats in which an item's place in the file is its meaning. `count` gives the number of
  /// items in a chunk, and `parse` also gets the number before its chunk. Gives the number of all.
  int64_t forEachCountedChunk(const std::function<int64_t(std::string_view)>& count,
                              const std::function<void(size_t, Tokenizer&, int64_t)>& parse);

  [[noreturn]] void fail(int64_t line, const std::string& cause) const;

 private:
  int64_t parseChunks(Dialect dialect, Order order, const std::function<int64_t(std::string_view)>& count,
                      const std::function<void(size_t, Tokenizer&, int64_t)>& parse);

  Team alone_;
  Input& input_;
  Team& team_;
  std::string_view head_;
  bool headIsAll_ = false;
  int64_t linesConsumed_ = 0;
};

}  // namespace fal::rt
