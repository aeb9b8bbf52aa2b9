#include "compiler/sema/suggestions.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <map>

namespace fal::sema {
namespace {

/// Fal's word for one that other graph libraries use, if it is among the `candidates`; or nothing.
std::string translated(std::string word, const std::vector<std::string>& candidates) {
  static const std::map<std::string_view, std::string_view> words = {{"nodes", "points"},
                                                                     {"vertices", "points"},
                                                                     {"numnodes", "npoints"},
                                                                     {"numvertices", "npoints"},
                                                                     {"numedges", "nedges"},
                                                                     {"neighbors", "nbrs"},
                                                                     {"neighbours", "nbrs"},
                                                                     {"outneighbors", "outnbrs"},
                                                                     {"outneighbours", "outnbrs"},
                                                                     {"successors", "outnbrs"},
                                                                     {"inneighbors", "innbrs"},
                                                                     {"inneighbours", "innbrs"},
                                                                     {"predecessors", "innbrs"},
                                                                     {"degree", "nbrs.size"},
                                                                     {"outdegree", "outnbrs.size"},
                                                                     {"indegree", "innbrs.size"},
                                                                     {"source", "src"},
                                                                     {"from", "src"},
                                                                     {"target", "dst"},
                                                                     {"to", "dst"},
                                                                     {"weight", "getweight"},
                                                                     {"append", "add"},
                                                                     {"pushback", "add"},
                                                                     {"length", "size"},
                                                                     {"node", "Point"},
                                                                     {"vertex", "Point"}};
  word.erase(std::remove(word.begin(), word.end(), '_'), word.end());
  const auto found = words.find(word);
  if (found == words.end()) return "";
  const std::string_view ours = found->second;
  const bool applies = std::count(candidates.begin(), candidates.end(), ours.substr(0, ours.find('.'))) != 0;
  return applies ? std::string(ours) : "";
}

}  // namespace

std::string suggestion(std::string_view name, const std::vector<std::string>& candidates) {
  const std::string wanted = llvm::StringRef(name).lower();
  // Two letters that have changed places are a distance of two.
  size_t bound = name.size() < 4 ? name.size() / 3 + 1 : name.size() / 4 + 2;
  std::string nearest = translated(wanted, candidates);
  if (!nearest.empty()) bound = 1;
  for (const std::string& candidate : candidates) {
    const size_t distance = llvm::StringRef(wanted).edit_distance(llvm::StringRef(candidate).lower());
    if (distance >= bound || candidate == name) continue;
    bound = distance;
    nearest = candidate;
  }
  return nearest.empty() ? "" : "; did you mean '" + nearest + "'?";
}

}  // namespace fal::sema
