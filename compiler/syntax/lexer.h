// From text to tokens.
#pragma once

#include <string_view>
#include <vector>

#include "compiler/source/diagnostics.h"

namespace fal::syntax {

struct Token {
  /// ANTLR's number for it.
  size_t type = 0;
  std::string_view text;
  /// Of a token from a macro's body, the use of the macro.
  SourceRange range;
  bool startsLine = false;
  /// A macro's name that came from that macro, and so stands for itself however often it is scanned.
  bool spent = false;

  /// A name or a keyword.
  bool isWord() const;
};

using Tokens = std::vector<Token>;

/// Never fails: what is no token is reported by `classify`, unless the preprocessor drops it first.
Tokens tokenize(std::string_view text, unsigned file);

/// Readies preprocessed tokens for the parser: drops `<GPU>` tags and gives the types that depend on a
/// token's neighbours. Gives false if it reported an error.
bool classify(Tokens& tokens, Diagnostics& diagnostics);

}  // namespace fal::syntax
