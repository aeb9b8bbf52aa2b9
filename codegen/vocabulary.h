// The names and the numbered checks that host code and kernels have in common.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/ir/module.h"

namespace fal::codegen {

struct Site {
  std::string place;
  std::string format;
  int graphBinding = -1;
};

class Vocabulary {
 public:
  explicit Vocabulary(const Sources& sources) : sources_(sources) {}

  /// The user's name with a trailing underscore, which no word of OpenCL C, C++ or the runtime has, and a
  /// number if another `owner` has taken that.
  const std::string& nameOf(const void* owner, const std::string& wanted);
  const std::string& nameOf(const ir::Var* var) { return nameOf(var, var->name); }
  std::string fresh(const std::string& wanted);

  /// Numbers a check, from 1.
  int site(SourceRange range, const std::string& format, int graphBinding = -1);
  const std::vector<Site>& sites() const { return sites_; }
  /// A comment with the place and the text of a source line.
  std::string quote(SourceRange range) const;
  /// The line without its blanks and its comment.
  std::string wordsOfLine(SourceRange range) const;

 private:
  const Sources& sources_;
  std::map<const void*, std::string> names_;
  std::map<std::string, int> counts_;
  std::set<std::string> taken_;
  std::vector<Site> sites_ = {{}};
  std::map<std::tuple<std::string, std::string, int>, int> siteNumbers_;
};

/// Text with indentation.
class Writer {
 public:
  void line(const std::string& text = "") {
    text_ += (text.empty() ? "" : std::string(2 * depth_, ' ') + text) + '\n';
  }
  void open(const std::string& head) {
    line(head.empty() ? "{" : head + " {");
    ++depth_;
  }
  void close(const std::string& tail = "") {
    --depth_;
    line("}" + tail);
  }
  void reopen(const std::string& head) {
    --depth_;
    open("} " + head);
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  size_t depth_ = 0;
};

}  // namespace fal::codegen
