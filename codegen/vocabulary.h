// The names and the numbered checks that host code and kernels have in common.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "codegen/text.h"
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
  // Text that is safe in a comment.
  std::string place(SourceRange range) const;
  std::string placeAndLine(SourceRange range) const;
  std::string quote(SourceRange range) const { return "// " + placeAndLine(range); }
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

}  // namespace fal::codegen
