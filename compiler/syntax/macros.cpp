#include "compiler/syntax/macros.h"

#include <algorithm>

#include "compiler/syntax/ast.h"

namespace fal::syntax {
namespace {

constexpr size_t maxTokensMade = 500'000;
constexpr int maxArgumentDepth = 200;

std::string quoted(const Tokens& tokens) {
  std::string text = "\"";
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (i > 0 && tokens[i - 1].range.end != tokens[i].range.begin) text += ' ';
    for (const char character : tokens[i].text) {
      if (character == '"' || character == '\\') text += '\\';
      text += character;
    }
  }
  return text + '"';
}

}  // namespace

void Macros::define(const Tokens& line, bool fixed) {
  Macro macro;
  macro.range = line[0].range;
  macro.fixed = fixed;
  macro.takesArguments = line.size() > 1 && line[1].text == "(" && line[1].range.begin == line[0].range.end;
  auto next = line.begin() + 1;
  if (macro.takesArguments) {
    for (++next; line.end() - next >= 2 && next->isWord();) {
      macro.parameters.push_back((next++)->text);
      if (next->text != ",") break;
      ++next;
    }
    const auto isDot = [](const Token& token) { return token.text == "."; };
    macro.variadic = line.end() - next > 3 && std::all_of(next, next + 3, isDot);
    if (macro.variadic) {
      macro.parameters.emplace_back("__VA_ARGS__");
      next += 3;
    }
    if (next == line.end() || next->text != ")") {
      diagnostics_.report(Diag::BadDirective, line[0].range,
                          {"expected parameter names and ')' in the macro"});
      return;
    }
    ++next;
  }
  macro.body.assign(next, line.end());
  Macro& entry = macros_[line[0].text];
  if (fixed || !entry.fixed) entry = std::move(macro);
}

void Macros::undefine(std::string_view name) {
  const auto found = macros_.find(name);
  if (found != macros_.end() && !found->second.fixed) macros_.erase(found);
}

/// Gives whether a token is left.
bool Macros::dropEnds(Stack& stack) {
  for (; !stack.empty() && stack.back().ends != nullptr; stack.pop_back()) stack.back().ends->active = false;
  return !stack.empty();
}

/// Takes `(a, b)` off the stack, and extends `use` over it.
bool Macros::takeArguments(const Macro& macro, Token& use, Stack& stack, std::vector<Tokens>& arguments) {
  int depth = 0;
  do {
    if (!dropEnds(stack)) {
      diagnostics_.report(Diag::UnterminatedMacro, use.range, {std::string(use.text)});
      return false;
    }
    const Token token = stack.back().token;
    stack.pop_back();
    const bool takesRest = macro.variadic && arguments.size() == macro.parameters.size();
    if (token.text == ")" && --depth == 0) {
      use.range = ast::spanning(use.range, token.range);
    } else if ((token.text == "(" && ++depth == 1) || (token.text == "," && depth == 1 && !takesRest)) {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(token);
    }
  } while (depth > 0);

  if (macro.parameters.empty() && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
  if (macro.variadic && arguments.size() + 1 == macro.parameters.size()) arguments.emplace_back();
  if (arguments.size() == macro.parameters.size()) return true;
  diagnostics_.report(
      Diag::MacroArgumentCount, use.range,
      {std::string(use.text), std::to_string(macro.parameters.size()), std::to_string(arguments.size())});
  return false;
}

Tokens Macros::respell(std::string text, SourceRange use) {
  tokensMade_ += text.size();
  Tokens tokens = tokenize(spellings_.emplace_back(std::move(text)), 0);
  for (Token& token : tokens) token.range = use;
  return tokens;
}

Tokens Macros::substitute(const Macro& macro, const std::vector<Tokens>& arguments, SourceRange use) {
  const Tokens& body = macro.body;
  const auto text = [&](size_t i) { return i < body.size() ? body[i].text : ""; };
  const auto argumentAt = [&](size_t i) -> const Tokens* {
    const auto found = std::find(macro.parameters.begin(), macro.parameters.end(), text(i));
    return found == macro.parameters.end() ? nullptr : &arguments[found - macro.parameters.begin()];
  };

  Tokens result;
  // Where the operands of the current run of `##` begin. An empty one has nothing to be joined to.
  size_t pastedFrom = 0;
  for (size_t i = 0; i < body.size(); ++i) {
    if (text(i) == "##") continue;
    const bool pasted = text(i - 1) == "##";
    if (!pasted) pastedFrom = result.size();
    Tokens piece = {{body[i].type, body[i].text, use}};
    if (const Tokens* argument = argumentAt(i)) {
      piece = pasted || text(i + 1) == "##" ? *argument : expand(*argument);
    } else if (text(i) == "#" && argumentAt(i + 1) != nullptr) {
      piece = respell(quoted(*argumentAt(++i)), use);
    }
    if (pasted && !piece.empty() && result.size() > pastedFrom) {
      const Tokens joined = respell(std::string(result.back().text) + std::string(piece[0].text), use);
      result.pop_back();
      piece.insert(piece.erase(piece.begin()), joined.begin(), joined.end());
    }
    tokensMade_ += piece.size();
    result.insert(result.end(), piece.begin(), piece.end());
  }
  return result;
}

Tokens Macros::expand(const Tokens& input) {
  Stack stack;
  const auto push = [&](const Tokens& tokens) {
    std::for_each(tokens.rbegin(), tokens.rend(), [&](const Token& token) { stack.push_back({token}); });
  };
  push(input);
  Tokens output;
  ++depth_;
  while (dropEnds(stack)) {
    Token token = stack.back().token;
    stack.pop_back();
    const auto found = exhausted_ ? macros_.end() : macros_.find(token.text);
    token.spent |= found != macros_.end() && found->second.active;
    if (found == macros_.end() || token.spent ||
        (found->second.takesArguments && !(dropEnds(stack) && stack.back().token.text == "("))) {
      output.push_back(token);
      continue;
    }
    if (++tokensMade_ > maxTokensMade || depth_ > maxArgumentDepth) {
      diagnostics_.report(Diag::MacroTooLarge, token.range);
      exhausted_ = true;
      continue;
    }
    Macro& macro = found->second;
    std::vector<Tokens> arguments;
    if (macro.takesArguments && !takeArguments(macro, token, stack, arguments)) continue;
    const Tokens replacement = substitute(macro, arguments, token.range);
    macro.active = true;
    stack.push_back({{}, &macro});
    push(replacement);
  }
  --depth_;
  return output;
}

}  // namespace fal::syntax
