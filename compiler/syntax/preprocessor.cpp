#include "compiler/syntax/preprocessor.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "compiler/syntax/literals.h"
#include "compiler/syntax/macros.h"
#include "compiler/syntax/parser.h"

namespace fal::syntax {
namespace {

namespace fs = std::filesystem;

/// The value of an `#if`; nothing if it is no integer constant.
std::optional<int64_t> evaluate(const ast::Expr& expr) {
  if (expr.kind == ast::ExprKind::Name) return 0;
  if (expr.kind == ast::ExprKind::Literal && expr.literal->type.isInteger()) return expr.literal->integer;
  const std::optional<int64_t> first = expr.operands.empty() ? std::nullopt : evaluate(*expr.operands[0]);
  if (!first) return std::nullopt;
  if (expr.kind == ast::ExprKind::Conditional) return evaluate(*expr.operands[*first != 0 ? 1 : 2]);
  if (expr.kind == ast::ExprKind::Unary) return applyOperator(expr.op, *first, 0);
  if (expr.kind != ast::ExprKind::Binary) return std::nullopt;
  if (expr.op == (*first != 0 ? ir::Op::Or : ir::Op::And)) return *first != 0;
  const std::optional<int64_t> second = evaluate(*expr.operands[1]);
  return second ? applyOperator(expr.op, *first, *second) : std::nullopt;
}

fs::path identityOf(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(path, ignored);
}

class Preprocessor {
 public:
  Preprocessor(Sources& sources, const SourceOptions& options, ast::Program& program,
               Diagnostics& diagnostics)
      : sources_(sources),
        options_(options),
        program_(program),
        diagnostics_(diagnostics),
        macros_(program.spellings, diagnostics) {}

  void defineOption(std::string text) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos) {
      text += " 1";
    } else {
      text[equals] = ' ';
    }
    const unsigned file = sources_.addText("<command line>", text);
    const Tokens line = tokenize(sources_.text(file), file);
    if (startsWithName(line, {file, 0, 0})) macros_.define(line, true);
  }

  void read(unsigned file) {
    files_.emplace(identityOf(pathOf(file)), file);
    if (std::error_code absent; fs::equivalent(pathOf(file).parent_path(), options_.standardLibrary, absent))
      program_.imports.markStandard(file);
    const Tokens tokens = tokenize(sources_.text(file), file);
    std::vector<Conditional> open;
    for (auto next = tokens.begin(); next != tokens.end();) {
      if (next->startsLine && next->text == "#") {
        const auto end =
            std::find_if(next + 1, tokens.end(), [](const Token& token) { return token.startsLine; });
        flush();
        if (end - next > 1) directive(next[1], Tokens(next + 2, end), open);
        next = end;
      } else if (!isLive(open)) {
        ++next;
      } else if (next->text == "import" && tokens.end() - next > 2 && next[1].isWord() &&
                 next[2].text == ";") {
        flush();
        importFile(next[1]);
        next += 3;
      } else {
        warnIfReplaced(*next);
        text_.push_back(*next++);
      }
    }
    flush();
    for (const Conditional& each : open) diagnostics_.report(Diag::UnterminatedConditional, each.range);
  }

  Tokens takeOutput() { return std::move(output_); }

 private:
  struct Conditional {
    SourceRange range;
    bool live = false;
    /// No later branch can be live.
    bool settled = false;
    bool inElse = false;
  };

  static bool isLive(const std::vector<Conditional>& open) { return open.empty() || open.back().live; }
  fs::path pathOf(unsigned file) const { return sources_.position({file, 0, 0}).path; }

  /// C programs often define these for themselves.
  void warnIfReplaced(const Token& token) {
    if ((token.text == "INF" || token.text == "NONE") && macros_.isDefined(token.text) &&
        program_.imports.isStandard(token.range.file))
      diagnostics_.report(Diag::ReplacedConstant, macros_.definitionOf(token.text),
                          {std::string(token.text)});
  }

  void flush() {
    const Tokens expanded = macros_.expand(text_);
    output_.insert(output_.end(), expanded.begin(), expanded.end());
    text_.clear();
  }

  bool startsWithName(const Tokens& line, SourceRange range) {
    if (!line.empty() && line[0].isWord()) return true;
    diagnostics_.report(Diag::BadDirective, range, {"expected a macro's name"});
    return false;
  }

  void directive(const Token& word, const Tokens& line, std::vector<Conditional>& open) {
    const std::string name(word.text);
    if (name == "if" || name == "ifdef" || name == "ifndef") {
      const bool outerLive = isLive(open);
      const bool live = outerLive && holds(word, line);
      open.push_back({word.range, live, live || !outerLive});
    } else if (name != "elif" && name != "else" && name != "endif") {
      if (isLive(open)) command(word, line);
    } else if (open.empty() || (open.back().inElse && name != "endif")) {
      diagnostics_.report(Diag::BadDirective, word.range,
                          {"#" + name + (open.empty() ? " without #if" : " after #else")});
    } else if (name == "endif") {
      open.pop_back();
    } else {
      Conditional& current = open.back();
      current.inElse = name == "else";
      current.live = !current.settled && (current.inElse || holds(word, line));
      current.settled |= current.live;
    }
  }

  void command(const Token& word, const Tokens& line) {
    if (word.text == "define") {
      if (startsWithName(line, word.range)) macros_.define(line, false);
    } else if (word.text == "undef") {
      if (startsWithName(line, word.range)) macros_.undefine(line[0].text);
    } else if (word.text == "include") {
      if (line.empty() || line[0].text != "<")
        diagnostics_.report(Diag::BadDirective, word.range, {"write 'import name;' to bring in name.fal"});
    } else if (word.text == "error") {
      const SourceRange all = ast::spanning(word.range, line.empty() ? word.range : line.back().range);
      diagnostics_.report(Diag::ErrorDirective, word.range, {std::string(sources_.text(all))});
    } else if (word.text != "pragma") {
      diagnostics_.report(Diag::BadDirective, word.range, {"unknown directive #" + std::string(word.text)});
    }
  }

  bool holds(const Token& word, const Tokens& line) {
    if (word.text == "ifdef" || word.text == "ifndef")
      return startsWithName(line, word.range) && macros_.isDefined(line[0].text) == (word.text == "ifdef");

    Tokens tokens;
    for (size_t i = 0; i < line.size(); ++i) {
      tokens.push_back(line[i]);
      if (line[i].text != "defined" || i + 1 == line.size()) continue;
      const bool bracketed = i + 3 < line.size() && line[i + 1].text == "(" && line[i + 3].text == ")";
      tokens.back() = tokenize(macros_.isDefined(line[i + (bracketed ? 2 : 1)].text) ? "1" : "0", 0)[0];
      tokens.back().range = line[i].range;
      i += bracketed ? 3 : 1;
    }
    tokens = macros_.expand(tokens);
    std::optional<int64_t> value;
    if (!tokens.empty()) {
      const ast::Expr* condition = parseCondition(std::move(tokens), program_, diagnostics_);
      if (condition == nullptr) return false;
      value = evaluate(*condition);
    }
    if (!value)
      diagnostics_.report(Diag::BadDirective, word.range, {"the condition is not an integer constant"});
    return value.value_or(0) != 0;
  }

  void importFile(const Token& name) {
    const fs::path importer = pathOf(name.range.file);
    const std::string fileName = std::string(name.text) + ".fal";
    std::vector<fs::path> folders = {importer.parent_path()};
    folders.insert(folders.end(), options_.importFolders.begin(), options_.importFolders.end());
    if (!options_.standardLibrary.empty()) folders.emplace_back(options_.standardLibrary);
    std::string why = "it is not beside this file, in an -I folder or in the standard library";
    for (const fs::path& folder : folders) {
      const fs::path path = folder / fileName;
      std::error_code ignored;
      // A program may have the name of the library that it imports.
      if (!fs::exists(path, ignored) || identityOf(path) == identityOf(importer)) continue;
      if (const auto known = files_.find(identityOf(path)); known != files_.end())
        return program_.imports.add(name.range.file, known->second);
      const std::optional<unsigned> file = sources_.addFile(path.string(), why);
      if (!file) break;
      program_.imports.add(name.range.file, *file);
      return read(*file);
    }
    diagnostics_.report(Diag::ImportNotFound, name.range, {fileName, why});
  }

  Sources& sources_;
  const SourceOptions& options_;
  ast::Program& program_;
  Diagnostics& diagnostics_;
  Macros macros_;
  /// The files that have been read, by their identity.
  std::map<fs::path, unsigned> files_;
  /// Read since the last directive, and not yet expanded.
  Tokens text_;
  Tokens output_;
};

}  // namespace

Tokens preprocess(Sources& sources, unsigned file, const SourceOptions& options, ast::Program& program,
                  Diagnostics& diagnostics) {
  Preprocessor preprocessor(sources, options, program, diagnostics);
  for (const std::string& define : options.defines) preprocessor.defineOption(define);
  preprocessor.read(file);
  return preprocessor.takeOutput();
}

}  // namespace fal::syntax
