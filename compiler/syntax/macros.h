// The macros of the preprocessor.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "compiler/syntax/lexer.h"

namespace fal::syntax {

class Macros {
 public:
  /// `spellings` keeps the text of the tokens that `#` and `##` make.
  Macros(std::deque<std::string>& spellings, Diagnostics& diagnostics)
      : spellings_(spellings), diagnostics_(diagnostics) {}

  /// `line` is what follows `#define`, and starts with a word. Nothing changes a macro that is `fixed`.
  void define(const Tokens& line, bool fixed);
  void undefine(std::string_view name);
  bool isDefined(std::string_view name) const { return macros_.count(name) != 0; }
  /// Where a macro that is defined has its name.
  SourceRange definitionOf(std::string_view name) const { return macros_.at(name).range; }
  Tokens expand(const Tokens& input);

 private:
  struct Macro {
    SourceRange range;
    bool takesArguments = false;
    /// Its last parameter is `__VA_ARGS__`.
    bool variadic = false;
    bool fixed = false;
    /// Being expanded, so that its name stands for itself.
    bool active = false;
    std::vector<std::string_view> parameters;
    Tokens body;
  };
  /// A token still to be read, or the end of the expansion of `ends`.
  struct Pending {
    Token token;
    Macro* ends = nullptr;
  };
  /// The next to be read is the last.
  using Stack = std::vector<Pending>;

  static bool dropEnds(Stack& stack);
  bool takeArguments(const Macro& macro, Token& use, Stack& stack, std::vector<Tokens>& arguments);
  Tokens substitute(const Macro& macro, const std::vector<Tokens>& arguments, SourceRange use);
  Tokens respell(std::string text, SourceRange use);

  std::deque<std::string>& spellings_;
  Diagnostics& diagnostics_;
  std::map<std::string_view, Macro> macros_;
  size_t tokensMade_ = 0;
  int depth_ = 0;
  bool exhausted_ = false;
};

}  // namespace fal::syntax
