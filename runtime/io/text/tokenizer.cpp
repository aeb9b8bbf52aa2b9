#include "runtime/io/text/tokenizer.h"

#include <algorithm>
#include <charconv>

#include "runtime/base/bytes.h"
#include "runtime/base/text.h"

namespace fal::rt {
namespace {

constexpr size_t usualFields = 8;
/// Times a byte, this is a word of eight of them.
constexpr uint64_t each = 0x0101010101010101;

bool isLineEnd(char c) { return c == '\n' || c == '\r'; }

/// Reads the digits at `at` if they are a number in its plain spelling, and gives their end.
inline const char* readNumber(const char* at, const char* end, uint32_t& number) {
  const auto result = std::from_chars(at, end, number);
  return result.ec == std::errc() && (*at != '0' || result.ptr == at + 1) ? result.ptr : at;
}

/// The same for up to nine digits, without a loop. Sixteen bytes must be readable.
inline const char* readShortNumber(const char* at, uint32_t& number) {
  uint64_t digits = loadAs<uint64_t>(at) ^ (each * '0');
  const uint64_t others = ((digits + each * (0x80 - 10)) | digits) & (each * 0x80);
  const unsigned length = others == 0 ? 8 : __builtin_ctzll(others) / 8;
  if (length == 0 || (*at == '0' && length > 1)) return at;
  // Neighbouring digits are joined, then pairs, then fours.
  digits <<= 64 - 8 * length;
  digits = (digits * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
  digits = (digits * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
  number = static_cast<uint32_t>(digits * (uint64_t{10000} << 32 | 1) >> 32);
  if (others != 0 || !isDigit(at[8])) return at + length;
  number = number * 10 + (at[8] - '0');
  return at + 9;
}

/// The place of the quote that closes the one at `open`.
size_t closingQuote(std::string_view text, size_t open) {
  size_t close = text.find('"', open + 1);
  while (close != std::string_view::npos && close + 1 < text.size() && text[close + 1] == '"')
    close = text.find('"', close + 2);
  return close;
}

bool opensField(std::string_view text, size_t quote, char separator) {
  size_t before = quote;
  while (before > 0 && text[before - 1] != separator &&
         (text[before - 1] == ' ' || text[before - 1] == '\t')) {
    --before;
  }
  return before == 0 || text[before - 1] == separator || isLineEnd(text[before - 1]) ||
         (separator == Dialect::blanks && before < quote);
}

}  // namespace

Tokenizer::Tokenizer(std::string_view text, Dialect dialect)
    : begin_(text.data()),
      next_(begin_),
      end_(begin_ + text.size()),
      dialect_(dialect),
      fields_(usualFields) {
  stops_['\n'] = stops_['\r'] = stops_[static_cast<uint8_t>(dialect.separator)] = true;
  if (dialect.separator == Dialect::blanks) stops_['\t'] = true;
  if (dialect.separator != ':') separates_ = stops_;
  separates_['\n'] = separates_['\r'] = false;
}

inline const char* Tokenizer::skipPadding(const char* at) const {
  while (at != end_ && isPadding(*at)) ++at;
  return at;
}

inline const char* Tokenizer::skipLineEnd(const char* at) const {
  const char* after = at;
  while (after != end_ && *after == '\r') ++after;
  if (after != end_ && *after == '\n') return after + 1;
  return at == end_ ? at : at + 1;
}

inline const char* Tokenizer::findFieldEnd(const char* at) const {
  while (end_ - at >= 8) {
    // The first byte that is the separator or a control character up to CR is marked, and none before it.
    const auto bytes = loadAs<uint64_t>(at);
    const uint64_t unlike = bytes ^ (each * static_cast<uint8_t>(dialect_.separator));
    const uint64_t marks =
        (((bytes - each * ('\r' + 1)) & ~bytes) | ((unlike - each) & ~unlike)) & (each * 0x80);
    if (marks == 0) {
      at += 8;
      continue;
    }
    at += __builtin_ctzll(marks) / 8;
    if (endsField(at)) return at;
    ++at;
  }
  while (!endsField(at)) ++at;
  return at;
}

inline const char* Tokenizer::readField(const char* at, Field& field) {
  const char* stop = end_ - at >= 16 ? readShortNumber(at, field.number) : at;
  if (stop == at || !endsField(stop)) return readText(at, field);
  field.text = std::string_view(at, stop - at);
  field.isNumber = true;
  field.quoted = false;
  return stop;
}

inline const char* Tokenizer::readText(const char* at, Field& field) {
  const char* stop = at;
  const char first = at == end_ ? '\n' : *at;
  field.quoted = dialect_.quotes && first == '"';
  if (field.quoted) {
    stop = readQuoted(at, field);
  } else {
    // NetworkX ends a line with a dictionary of attributes, which has blanks in it.
    if (first == '{' && dialect_.separator == Dialect::blanks && cells_ == 2) {
      stop = std::find_if(at, end_, isLineEnd);
    }
    stop = findFieldEnd(stop);
    const char* last = stop;
    while (last != at && isPadding(last[-1])) --last;
    field.text = std::string_view(at, last - at);
  }
  const char* textEnd = field.text.data() + field.text.size();
  field.isNumber = !field.text.empty() && field.text.size() <= 10 && isDigit(field.text[0]) &&
                   readNumber(field.text.data(), textEnd, field.number) == textEnd;
  return stop;
}

const char* Tokenizer::readQuoted(const char* at, Field& field) {
  const std::string_view rest(at, end_ - at);
  const size_t close = closingQuote(rest, 0);
  if (close == std::string_view::npos) throw UnclosedQuote();
  field.text = rest.substr(1, close - 1);
  linesRead_ += std::count(field.text.begin(), field.text.end(), '\n');
  if (field.text.find('"') != std::string_view::npos) {
    std::string& plain = unescaped_.emplace_front();
    for (size_t i = 0; i < field.text.size(); i += field.text[i] == '"' ? 2 : 1) plain += field.text[i];
    field.text = plain;
  }
  const char* stop = at + close + 1;
  if (dialect_.separator != Dialect::blanks) stop = skipPadding(stop);
  if (!endsField(stop)) throw Error("text follows the closing quote of " + shown(field.text));
  return stop;
}

/// Moves from the end of a field to the next, and says whether the row has one.
inline bool Tokenizer::passSeparator(const char*& at) const {
  if (at == end_ || isLineEnd(*at)) return false;
  if (dialect_.separator == ':' && at + 1 != end_ && at[1] == ':') ++at;
  at = skipPadding(at + 1);
  return dialect_.separator != Dialect::blanks || (at != end_ && !isLineEnd(*at));
}

/// Reads the row from its start, or from the end of a field.
void Tokenizer::readRest(const char* at) {
  const bool quotes = dialect_.quotes;
  bool more = false;
  if (cells_ > 0) {
    more = passSeparator(at);
  } else {
    at = skipPadding(at);
    more = at != end_ && !isLineEnd(*at);
    // A comment may hold any quotes.
    if (more && (*at == '#' || *at == '%')) dialect_.quotes = quotes && at + 1 != end_ && at[1] != ' ';
  }
  for (; more; more = passSeparator(at)) {
    if (cells_ == fields_.size()) fields_.resize(cells_ * 2);
    Field& field = fields_[cells_];
    at = readField(at, field);
    ++cells_;
    if (!field.text.empty()) size_ = cells_;
  }
  dialect_.quotes = quotes;
  next_ = skipLineEnd(at);
}

bool Tokenizer::next() {
  if (next_ == end_) return false;
  line_ = ++linesRead_;
  // Most rows are a few small numbers with one byte between them, or at least begin so.
  const char* done = next_;
  Field* const fields = fields_.data();
  size_t count = 0;
  if (end_ - next_ >= static_cast<ptrdiff_t>(usualFields * 10 + 16)) {
    for (const char* at = next_; count < usualFields; at = done + 1) {
      uint32_t number = 0;
      const char* stop = readShortNumber(at, number);
      const auto following = static_cast<uint8_t>(*stop);
      if (stop == at || !stops_[following]) break;
      fields[count++] = {std::string_view(at, stop - at), number, true, false};
      done = stop;
      if (following == '\n') {
        size_ = cells_ = count;
        next_ = stop + 1;
        return true;
      }
      if (!separates_[following]) break;
    }
  }
  size_ = cells_ = count;
  readRest(done);
  return true;
}

bool Tokenizer::nextData(std::string_view commentMarks) {
  while (next()) {
    if (size_ > 0 && !beginsWith(commentMarks)) return true;
  }
  return false;
}

std::vector<std::string> Tokenizer::texts() const {
  std::vector<std::string> all(size_);
  for (size_t i = 0; i < size_; ++i) all[i] = fields_[i].text;
  return all;
}

std::optional<std::string_view> Tokenizer::skipLine() {
  if (next_ == end_) return std::nullopt;
  line_ = ++linesRead_;
  const char* start = skipPadding(next_);
  const char* stop = std::find_if(start, end_, [](char c) { return isLineEnd(c); });
  next_ = skipLineEnd(stop);
  return std::string_view(start, stop - start);
}

size_t wholeRows(std::string_view text, Dialect dialect) {
  // An LF may yet follow CRs at the end.
  text = text.substr(0, text.find_last_not_of('\r') + 1);
  size_t length = text.find_last_of("\r\n") + 1;
  if (!dialect.quotes) return length;
  size_t rowStart = 0;
  size_t outside = 0;
  for (size_t open = text.find('"'); open < length; open = text.find('"', open + 1)) {
    if (!opensField(text, open, dialect.separator)) continue;
    const size_t lineEnd = text.substr(outside, open - outside).find_last_of("\r\n");
    if (lineEnd != std::string_view::npos) rowStart = outside + lineEnd + 1;
    outside = open;
    if (text.compare(rowStart, 2, "# ") == 0 || text.compare(rowStart, 2, "% ") == 0) continue;
    outside = open = closingQuote(text, open);
    if (open >= length) return rowStart;
  }
  return length;
}

}  // namespace fal::rt
