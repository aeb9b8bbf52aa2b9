#include "compiler/syntax/imports.h"

#include <algorithm>
#include <queue>

namespace fal::syntax {

std::tuple<bool, bool, int> Imports::rank(unsigned user, unsigned file) const {
  std::map<unsigned, int> steps = {{user, 0}};
  for (std::queue<unsigned> pending({user}); !pending.empty(); pending.pop()) {
    const auto found = imported_.find(pending.front());
    if (found == imported_.end()) continue;
    for (const unsigned next : found->second)
      if (steps.emplace(next, steps.at(pending.front()) + 1).second) pending.push(next);
  }
  const bool unreached = steps.count(file) == 0;
  return {unreached, isStandard(file) && file != user, steps[file]};
}

size_t Imports::choose(std::string_view name, SourceRange use, const std::vector<SourceRange>& definitions,
                       Diagnostics& diagnostics) const {
  const auto before = [&](SourceRange a, SourceRange b) { return prefers(use.file, a.file, b.file); };
  const auto best = std::min_element(definitions.begin(), definitions.end(), before);
  const auto rival =
      std::find_if(best + 1, definitions.end(), [&](SourceRange other) { return !before(*best, other); });
  if (rival != definitions.end()) {
    const std::vector<std::string> words = {std::string(name)};
    diagnostics.report(Diag::AmbiguousName, use, words)
        .note(Diag::DeclaredHere, *best, words)
        .note(Diag::DeclaredHere, *rival, words);
  }
  return best - definitions.begin();
}

}  // namespace fal::syntax
