// Which files import which, and so which definition a name means where several files have one.
#pragma once

#include <map>
#include <set>
#include <string_view>
#include <tuple>
#include <vector>

#include "compiler/source/diagnostics.h"

namespace fal::syntax {

class Imports {
 public:
  void add(unsigned importer, unsigned imported) { imported_[importer].push_back(imported); }
  void markStandard(unsigned file) { standard_.insert(file); }
  bool isStandard(unsigned file) const { return standard_.count(file) != 0; }

  /// Whether a name in `user` means a definition in the file `a` rather than one in `b`. A file's own comes
  /// first. Then come the files that it imports, by the fewest steps, but the standard library after the
  /// others, so that a name which a release adds there changes no program.
  bool prefers(unsigned user, unsigned a, unsigned b) const { return rank(user, a) < rank(user, b); }
  /// Which of the `definitions` of `name` is meant at `use`. Reports if two are as likely.
  size_t choose(std::string_view name, SourceRange use, const std::vector<SourceRange>& definitions,
                Diagnostics& diagnostics) const;

 private:
  std::tuple<bool, bool, int> rank(unsigned user, unsigned file) const;

  std::map<unsigned, std::vector<unsigned>> imported_;
  std::set<unsigned> standard_;
};

}  // namespace fal::syntax
