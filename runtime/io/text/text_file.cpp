#include "runtime/io/text/text_file.h"

#include <omp.h>

#include <algorithm>
#include <future>
#include <mutex>
#include <numeric>
#include <optional>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/parallel.h"
#include "runtime/base/text.h"

namespace fal::rt {
namespace {

constexpr size_t chunkBytes = size_t{1} << 20;

/// What a file that begins so is, if that is something that cannot be read as a graph.
std::string foreignKind(std::string_view start) {
  if (startsWith(start, "\xff\xfe") || startsWith(start, "\xfe\xff")) return "UTF-16 text; save it as UTF-8";
  if (startsWith(start, "\x93NUMPY")) return "a NumPy array, not a graph";
  if (startsWith(start, "PAR1") && start.find('\0') != std::string_view::npos)
    return "Parquet; export it as CSV";
  if (std::any_of(start.begin(), start.end(), [](char c) { return c >= 0 && c < '\t'; })) {
    return "binary data in no known graph format (the binary ones are .falg, GAP's .sg and .wsg, and "
           "Galois's .gr)";
  }
  const std::string text = lowerCase(trimmed(start).substr(0, 64));
  if (startsWith(text, "version https://git-lfs")) {
    return "a Git LFS pointer, not the data; fetch that with 'git lfs pull'";
  }
  if (startsWith(text, "<!doctype") || startsWith(text, "<html")) {
    return "an HTML page, not a graph; download the raw file";
  }
  for (const auto& [opening, format] : {std::pair{"<?xml", "XML"},
                                        {"<graphml", "GraphML"},
                                        {"<gexf", "GEXF"},
                                        {"*vertices", "Pajek"},
                                        {"graph [", "GML"},
                                        {"graph\n[", "GML"},
                                        {"creator \"", "GML"},
                                        {"digraph ", "DOT"},
                                        {"graph {", "DOT"},
                                        {"{\"", "JSON"},
                                        {"{\n", "JSON"},
                                        {"{\r", "JSON"},
                                        {"[{", "JSON"},
                                        {"[[", "JSON"},
                                        {"[\n", "JSON"}}) {
    if (startsWith(text, opening))
      return format + std::string(", which is not read; export the edges as CSV");
  }
  return "";
}

bool hasEnoughRows(std::string_view text) {
  Tokenizer rows(text, {});
  int count = 0;
  while (count < 32 && rows.nextData("#%")) count += rows[0].text == "c" ? 0 : 1;
  return count == 32;
}

/// The start of the first line that is not empty and begins after `offset`.
uint64_t nextLineStart(Input& input, uint64_t offset) {
  std::string block(4096, '\0');
  for (bool pastEnd = false; offset < input.size();) {
    block.resize(std::min<uint64_t>(block.size(), input.size() - offset));
    input.readAt(offset, block.data(), block.size());
    for (const char c : block) {
      const bool lineEnd = c == '\n' || c == '\r';
      if (pastEnd && !lineEnd) return offset;
      pastEnd = lineEnd;
      ++offset;
    }
  }
  return offset;
}

/// Deals out this rank's share of the input in chunks that end where a row does.
class Chunker {
 public:
  Chunker(Input& input, Dialect dialect, const Team& team)
      : input_(input), dialect_(dialect), shared_(!team.alone()) {
    if (!shared_) return;
    const uint64_t first = input.skipped();
    const auto startOf = [&](int rank) {
      return rank == 0 ? first : nextLineStart(input, first + (input.size() - first) * rank / team.size());
    };
    next_ = startOf(team.rank());
    end_ = startOf(team.rank() + 1);
  }

  /// Fills `buffer` and gives the chunk in it, which is empty at the end.
  std::string_view next(std::string& buffer, size_t index) {
    // Chunks grow in a huge file, because each becomes memory maps, of which a process may have only so many.
    size_t wanted = carried_.size() + chunkBytes * (1 + index / 1024);
    size_t filled = carried_.size();
    if (buffer.size() < wanted) buffer.resize(wanted + 4096);
    carried_.copy(buffer.data(), filled);
    for (;;) {
      filled += read(buffer.data() + filled, wanted - filled);
      const std::string_view text(buffer.data(), filled);
      const size_t length = filled < wanted ? filled : wholeRows(text, dialect_);
      if (length > 0 || filled == 0) {
        carried_ = text.substr(length);
        return text.substr(0, length);
      }
      wanted *= 2;
      buffer.resize(wanted);
    }
  }

 private:
  size_t read(char* to, size_t bytes) {
    if (!shared_) return input_.read(to, bytes);
    bytes = std::min<uint64_t>(bytes, end_ - next_);
    input_.readAt(next_, to, bytes);
    next_ += bytes;
    return bytes;
  }

  Input& input_;
  Dialect dialect_;
  bool shared_;
  uint64_t next_ = 0;
  uint64_t end_ = 0;
  std::string carried_;
};

struct Failure {
  size_t chunk = 0;
  int64_t line = 0;
  std::string cause;
  bool inQuotes = false;
};

/// The first failure in the whole file, with its line counted from the first rank's share. `lines` are those
/// of this rank's share, up to the chunk that failed.
std::optional<Failure> firstFailure(Team& team, int64_t lines, const std::optional<Failure>& own) {
  Message report;
  report.put(lines + (own ? own->line : 0));
  if (own) {
    report.put(own->inQuotes);
    report.putText(own->cause);
  }
  std::vector<Message> reports = team.allGather(std::move(report));
  Failure first;
  for (Message& each : reports) {
    first.line += each.take<int64_t>();
    if (each.atEnd()) continue;
    // The next share may begin in a quoted field, and then nobody has read it rightly.
    if (each.take<bool>() && &each != &reports.back()) throw CannotShare();
    first.cause = each.takeText();
    return first;
  }
  return std::nullopt;
}

}  // namespace

TextFile::TextFile(Input& input, Team* team) : input_(input), team_(team != nullptr ? *team : alone_) {
  if (startsWith(input.peek(byteOrderMark.size()), byteOrderMark)) input.skip(byteOrderMark.size());
  for (size_t bytes = size_t{1} << 16;; bytes *= 4) {
    head_ = input.peek(bytes);
    const std::string kind = foreignKind(head_.substr(0, 4096));
    if (!kind.empty()) input.fail("this is " + kind);
    headIsAll_ = head_.size() < bytes;
    if (headIsAll_) break;
    head_ = head_.substr(0, wholeRows(head_, {}));
    if (hasEnoughRows(head_)) break;
  }
  if (trimmed(head_).empty()) input.fail("the file is empty");
}

void TextFile::consume(size_t bytes, int64_t lines) {
  input_.skip(bytes);
  linesConsumed_ += lines;
  head_ = {};
}

void TextFile::forEachChunk(Dialect dialect, Order order,
                            const std::function<void(size_t, Tokenizer&)>& parse) {
  if (order == Order::Serial) team_.requireAlone();
  parseChunks(dialect, order, nullptr, [&](size_t index, Tokenizer& rows, int64_t) { parse(index, rows); });
}

int64_t TextFile::forEachCountedChunk(const std::function<int64_t(std::string_view)>& count,
                                      const std::function<void(size_t, Tokenizer&, int64_t)>& parse) {
  team_.requireAlone();
  return parseChunks({}, Order::Any, count, parse);
}

int64_t TextFile::parseChunks(Dialect dialect, Order order,
                              const std::function<int64_t(std::string_view)>& count,
                              const std::function<void(size_t, Tokenizer&, int64_t)>& parse) {
  std::mutex mutex;
  std::optional<Failure> failure;
  bool unreadable = false;
  std::vector<int64_t> linesOfChunk;
  Chunker chunker(input_, dialect, team_);
  std::promise<int64_t> none;
  none.set_value(0);
  std::future<int64_t> itemsSoFar = none.get_future();

  const auto parseChunk = [&](size_t index, std::string_view text, int64_t itemsBefore) {
    Tokenizer rows(text, dialect);
    try {
      if (const size_t zero = text.find('\0'); zero != std::string_view::npos) {
        while (rows.bytesRead() <= zero) rows.next();
        throw Error("there is a zero byte in the text, so the file is damaged");
      }
      parse(index, rows, itemsBefore);
      const std::lock_guard lock(mutex);
      linesOfChunk[index] = rows.linesRead();
    } catch (const Error& error) {
      const std::lock_guard lock(mutex);
      const bool inQuotes = dynamic_cast<const UnclosedQuote*>(&error) != nullptr;
      if (!failure || index < failure->chunk) failure = Failure{index, rows.line(), error.what(), inQuotes};
    }
  };
  // One thread reads or decompresses while the others parse.
  const auto work = [&](size_t) {
    for (std::string buffer;;) {
      std::unique_lock lock(mutex);
      if (failure || unreadable) return;
      const size_t index = linesOfChunk.size();
      unreadable = true;  // and stays so if the next line throws
      const std::string_view text = chunker.next(buffer, index);
      unreadable = false;
      if (text.empty()) return;
      linesOfChunk.push_back(0);
      std::promise<int64_t> withThese;
      std::future<int64_t> before = std::exchange(itemsSoFar, withThese.get_future());
      lock.unlock();
      const int64_t items = count ? count(text) : 0;
      const int64_t itemsBefore = count ? before.get() : 0;
      withThese.set_value(itemsBefore + items);
      parseChunk(index, text, itemsBefore);
    }
  };
  const bool parallel = order == Order::Any && !headIsAll_ && input_.peek(chunkBytes).size() >= chunkBytes;
  parallelFor(parallel ? omp_get_max_threads() : 1, work);
  if (failure) linesOfChunk.resize(failure->chunk);
  failure =
      firstFailure(team_, std::accumulate(linesOfChunk.begin(), linesOfChunk.end(), int64_t{0}), failure);
  if (failure) fail(linesConsumed_ + failure->line, failure->cause);
  return itemsSoFar.get();
}

void TextFile::fail(int64_t line, const std::string& cause) const {
  throw Error(input_.label() + ":" + std::to_string(line) + ": " + cause);
}

}  // namespace fal::rt
