#include "compiler/syntax/lexer.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <string>

#include "FalLexer.h"
#include "FalParser.h"

namespace fal::syntax {
namespace {

bool among(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

/// ANTLR counts code points and throws on bad UTF-8. With ASCII alone, its offsets are those of the bytes.
std::string asAscii(std::string_view text) {
  std::string ascii(text);
  if (text.substr(0, 3) == "\xEF\xBB\xBF") ascii.replace(0, 3, "   ");
  std::replace_if(
      ascii.begin(), ascii.end(), [](char byte) { return (byte & 0x80) != 0; }, '\x7F');
  return ascii;
}

class Classifier {
 public:
  Classifier(Tokens& tokens, Diagnostics& diagnostics) : tokens_(tokens), diagnostics_(diagnostics) {}

  bool run() {
    dropTags();
    for (size_t i = 0; i < tokens_.size(); ++i) {
      refuseForeign(i);
      mendIn(i);
      followBrackets(i);
      if (tokens_[i].type == FalLexer::Name) classifyName(i);
    }
    return good_;
  }

 private:
  /// Positions before the first token wrap round, and so are out of range too.
  std::string_view text(size_t i) const { return i < tokens_.size() ? tokens_[i].text : ""; }
  size_t type(size_t i) const { return i < tokens_.size() ? tokens_[i].type : 0; }

  void dropTags() {
    Tokens kept;
    for (size_t i = 0; i < tokens_.size(); ++i) {
      const size_t close = i + (text(i + 2) == "," ? 4 : 2);
      if (text(i) == "<" && text(i + 1) == "GPU" && text(close) == ">") {
        i = close;
      } else {
        kept.push_back(tokens_[i]);
      }
    }
    tokens_ = std::move(kept);
  }

  void refuse(Diag id, size_t i, std::string what = {}) {
    diagnostics_.report(id, tokens_[i].range, {std::move(what)});
    good_ = false;
  }

  void refuseForeign(size_t i) {
    switch (type(i)) {
      case FalLexer::Foreign: return refuse(Diag::Unsupported, i, "'" + std::string(text(i)) + "'");
      case FalLexer::OpenComment: return refuse(Diag::UnterminatedComment, i);
      case FalLexer::OpenQuote: return refuse(Diag::UnterminatedQuote, i, std::string(1, text(i)[0]));
      case FalLexer::Hash:
      case FalLexer::Stray: return refuse(Diag::StrayCharacter, i);
      default: return;
    }
  }

  /// Reports a misspelt `In` in the loop that starts at `i`, and takes it as meant.
  void mendIn(size_t i) {
    const size_t word = i + 3;
    if (!among(text(i), {"for", "foreach"}) || !among(text(word), {"in", "IN", ":"}) ||
        type(i + 2) != FalLexer::Name || type(word + 1) != FalLexer::Name)
      return;
    diagnostics_.report(Diag::Expected, tokens_[word].range, {"'In', as in 'foreach (p In g.points)'"});
    tokens_[word].type = FalLexer::In;
  }

  void followBrackets(size_t i) {
    if (among(text(i), {"(", "[", "{"})) {
      isHeader_.push_back(false);
    } else if (type(i) == FalLexer::In && !isHeader_.empty()) {
      isHeader_.back() = true;
    } else if (among(text(i), {")", "]", "}"}) && !isHeader_.empty()) {
      if (isHeader_.back() && text(i + 1) == "(") tokens_[i + 1].type = FalParser::FilterOpen;
      isHeader_.pop_back();
    } else if (text(i) == "typedef") {
      typedefDepth_ = isHeader_.size();
    } else if (text(i) == ";" && typedefDepth_ == isHeader_.size()) {
      typedefDepth_.reset();
    }
  }

  bool isCast(size_t i) const {
    const bool opensOther =
        type(i - 2) == FalLexer::Name || among(text(i - 2), {"if", "while", "switch", "single"});
    return text(i - 1) == "(" && text(i + 1) == ")" && !opensOther && typedefs_.count(text(i)) != 0;
  }

  bool isTypeName(size_t i) const {
    if (text(i - 2) == "foreach") return false;
    if (among(text(i - 1), {"typedef", "static", "inline"})) return true;
    if ((text(i - 2) == "Graph" || type(i - 2) == FalParser::Dense) && text(i - 1) == "<") return true;
    if (text(i) == "FILE" && text(i + 1) == "*") return true;
    if (text(i + 1) == "." && text(i + 2) == "getType") return true;
    const bool startsDeclaration = among(text(i - 1), {"", ";", "{", "}", "(", ",", "const"});
    return (startsDeclaration && (type(i + 1) == FalLexer::Name || text(i + 1) == "const")) || isCast(i);
  }

  /// These words are not reserved, so `Vector < n` compares.
  bool isDenseType(size_t i) const {
    if (!among(text(i), {"Matrix", "Vector", "Batch"}) || text(i + 1) != "<") return false;
    return type(i + 2) == FalLexer::TypeWord || (type(i + 2) == FalLexer::Name && text(i + 3) == ">");
  }

  void classifyName(size_t i) {
    if (isDenseType(i)) {
      tokens_[i].type = FalParser::Dense;
    } else if (text(i) == "subgraph" && text(i + 1) == "(" && text(i + 3) == "In") {
      tokens_[i].type = FalParser::Subgraph;
    } else if (isTypeName(i)) {
      tokens_[i].type = FalParser::TypeName;
    } else if (typedefDepth_ == isHeader_.size() && among(text(i + 1), {";", ",", "["})) {
      typedefs_.insert(text(i));
    }
  }

  Tokens& tokens_;
  Diagnostics& diagnostics_;
  /// For each open bracket, whether it holds an `x In things`.
  std::vector<bool> isHeader_;
  /// How many brackets were open at the start of the current typedef.
  std::optional<size_t> typedefDepth_;
  std::set<std::string_view> typedefs_;
  bool good_ = true;
};

}  // namespace

bool Token::isWord() const {
  return type != FalLexer::Redux && !text.empty() &&
         (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_');
}

Tokens tokenize(std::string_view text, unsigned file) {
  antlr4::ANTLRInputStream input(asAscii(text));
  FalLexer lexer(&input);
  lexer.removeErrorListeners();
  Tokens tokens;
  bool startsLine = true;
  for (auto next = lexer.nextToken(); next->getType() != antlr4::Token::EOF; next = lexer.nextToken()) {
    const size_t type = next->getType();
    if (type != FalLexer::Newline) {
      const auto begin = static_cast<uint32_t>(next->getStartIndex());
      const auto end = static_cast<uint32_t>(next->getStopIndex() + 1);
      tokens.push_back({type, text.substr(begin, end - begin), {file, begin, end}, startsLine});
    }
    startsLine = type == FalLexer::Newline;
  }
  return tokens;
}

bool classify(Tokens& tokens, Diagnostics& diagnostics) { return Classifier(tokens, diagnostics).run(); }

}  // namespace fal::syntax
