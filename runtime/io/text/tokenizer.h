// Cuts text into rows and fields. Every text format is read through this.
#pragma once

#include <array>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace fal::rt {

struct Dialect {
  static constexpr char blanks = ' ';
  /// `blanks` stands for any run of spaces and tabs, and ':' for "::".
  char separator = blanks;
  /// Whether fields may be quoted as in RFC 4180.
  bool quotes = false;
};

struct Field {
  /// Without quotes or the blanks around it.
  std::string_view text;
  /// Set if `isNumber`: the text is an unsigned 32-bit number in its plain spelling, as most ids are.
  uint32_t number = 0;
  bool isNumber = false;
  bool quoted = false;
};

struct UnclosedQuote : Error {
  UnclosedQuote() : Error("a quote opens here and is never closed") {}
};

/// A cursor over rows. Lines end in LF, in any number of CRs and an LF, or in CR. Fields stay valid as long
/// as the text and the tokenizer do.
class Tokenizer {
 public:
  Tokenizer(std::string_view text, Dialect dialect);

  /// Moves to the next row, which may be empty. Throws Error at a quote that is never closed.
  bool next();
  /// Moves to the next row that is not empty and does not begin with one of `commentMarks`.
  bool nextData(std::string_view commentMarks);
  /// Moves past the next line without cutting it up, and gives it without its leading blanks and its end.
  std::optional<std::string_view> skipLine();

  /// The number of fields, not counting empty ones at the end.
  size_t size() const { return size_; }
  /// The number of fields, with those.
  size_t cells() const { return cells_; }
  const Field& operator[](size_t i) const { return fields_[i]; }
  /// Copies of the fields, for rows that are kept.
  std::vector<std::string> texts() const;
  /// Whether the first field is unquoted and begins with one of `marks`.
  bool beginsWith(std::string_view marks) const {
    return size_ > 0 && !fields_[0].isNumber && !fields_[0].quoted && !fields_[0].text.empty() &&
           marks.find(fields_[0].text[0]) != std::string_view::npos;
  }

  /// The line on which the row begins, from 1.
  int64_t line() const { return line_; }
  /// How many lines and bytes lie before the next row.
  int64_t linesRead() const { return linesRead_; }
  size_t bytesRead() const { return static_cast<size_t>(next_ - begin_); }

 private:
  bool endsField(const char* at) const { return at == end_ || stops_[static_cast<uint8_t>(*at)]; }
  bool isPadding(char c) const { return c == ' ' || (c == '\t' && dialect_.separator != '\t'); }
  void readRest(const char* at);
  bool passSeparator(const char*& at) const;
  const char* findFieldEnd(const char* at) const;
  const char* skipPadding(const char* at) const;
  const char* readField(const char* at, Field& field);
  const char* readText(const char* at, Field& field);
  const char* readQuoted(const char* at, Field& field);
  const char* skipLineEnd(const char* at) const;

  const char* begin_;
  const char* next_;
  const char* end_;
  Dialect dialect_;
  std::array<bool, 256> stops_{};
  /// The bytes that separate fields on their own.
  std::array<bool, 256> separates_{};
  std::vector<Field> fields_;
  std::forward_list<std::string> unescaped_;
  size_t size_ = 0;
  size_t cells_ = 0;
  int64_t line_ = 0;
  int64_t linesRead_ = 0;
};

/// The length of the whole rows at the start of `text`, of which more follows.
size_t wholeRows(std::string_view text, Dialect dialect);

}  // namespace fal::rt
