// What the names in a header mean.
#include <algorithm>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/io/text/table_layout.h"

namespace fal::rt {
namespace {

// Each list has a space on both sides of every word.
constexpr std::string_view sourceWords = " source src from origin sender ";
constexpr std::string_view targetWords = " target dst dest destination to tgt receiver recipient ";
constexpr std::string_view likelySources = " u i start tail row node1 id1 vertex1 parent ";
constexpr std::string_view likelyTargets = " v j end head col column node2 id2 vertex2 child ";
constexpr std::string_view userWords = " user userid customer ";
constexpr std::string_view itemWords = " item itemid movie movieid product book isbn ";
constexpr std::string_view weightWords =
    " weight weights w wt cost distance dist length len value val rating score capacity count amount "
    "strength "
    "duration km miles meters metres minutes seconds hours price ";
constexpr std::string_view timeWords = " timestamp ts date datetime year ";
constexpr std::string_view bookkeepingNames = " id key index type label name edgeid unnamed0 ";

bool isIn(std::string_view list, const std::string& word) {
  return list.find(" " + word + " ") != std::string_view::npos;
}

/// A column's name, and the words in it: `FromNodeId` and `from_node_id` are the same.
struct Name {
  std::string whole;
  std::vector<std::string> words;

  explicit Name(std::string_view text) {
    const auto isLower = [](char c) { return c >= 'a' && c <= 'z'; };
    char before = ' ';
    bool inWord = false;
    for (const char c : text) {
      const bool upper = c >= 'A' && c <= 'Z';
      const bool letter = upper || isLower(c) || isDigit(c) || static_cast<uint8_t>(c) >= 0x80;
      if (letter && (!inWord || (upper && isLower(before)))) words.emplace_back();
      if (letter) words.back() += lowerCase({&c, 1});
      inWord = letter;
      before = c;
    }
    for (const std::string& word : words) whole += word;
  }

  bool is(std::string_view list) const { return isIn(list, whole); }
  bool has(std::string_view list) const {
    return std::any_of(words.begin(), words.end(), [&](const std::string& word) { return isIn(list, word); });
  }
  bool isBookkeeping() const { return whole.empty() || is(bookkeepingNames) || has(timeWords); }
};

using Names = std::vector<Name>;

Names namesOf(const Cells& header) { return {header.begin(), header.end()}; }

/// The columns that are called by one of the words, or failing that have one in their name.
std::vector<size_t> columnsCalled(const Names& names, std::string_view list) {
  std::vector<size_t> exact;
  std::vector<size_t> partial;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].is(list)) exact.push_back(i);
    if (names[i].has(list) && !names[i].has(timeWords) && !names[i].has(" time ")) partial.push_back(i);
  }
  return exact.empty() ? partial : exact;
}

std::string listed(const Cells& header) {
  std::string list;
  for (const std::string& name : header) list += (list.empty() ? "" : ", ") + shown(name);
  return list;
}

void findEnds(const Cells& header, const Names& names, ColumnRoles& roles) {
  auto sources = columnsCalled(names, sourceWords);
  auto targets = columnsCalled(names, targetWords);
  if (sources.empty() || targets.empty()) {
    sources = columnsCalled(names, userWords);
    targets = columnsCalled(names, itemWords);
    roles.ratings = sources.size() == 1 && targets.size() == 1 && sources != targets;
  }
  if (sources.size() == 1 && targets.size() == 1 && sources != targets) {
    roles.source = sources[0];
    roles.target = targets[0];
    return;
  }
  std::vector<size_t> open;
  for (size_t i = 0; i < names.size(); ++i) {
    // Of only two columns, `id` and `w` are ends too.
    const bool two = names.size() == 2;
    const bool weight = names[i].has(weightWords) && !(two && names[i].whole == "w");
    if (!weight && (two || !names[i].isBookkeeping())) open.push_back(i);
  }
  const bool rivals = !sources.empty() && !targets.empty();
  if (rivals || open.size() < 2 || (open.size() > 2 && open[1] != 1)) {
    throw Error("cannot tell which of the columns " + listed(header) +
                " are the ends of an edge; name them with --columns SRC,DST[,WEIGHT]");
  }
  const Name& first = names[open[0]];
  const Name& second = names[open[1]];
  const bool reversed = (first.has(likelyTargets) && second.has(likelySources)) || first.has(targetWords) ||
                        second.has(sourceWords);
  roles.source = open[reversed ? 1 : 0];
  roles.target = open[reversed ? 0 : 1];
}

std::optional<size_t> findWeight(const Cells& header, const Names& names, const std::vector<bool>& numeric,
                                 const ColumnRoles& roles) {
  std::vector<size_t> known;
  std::vector<size_t> unknown;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i == roles.source || i == roles.target || names[i].isBookkeeping()) continue;
    if (names[i].whole == "weight") return i;
    if (names[i].has(weightWords)) {
      known.push_back(i);
    } else if (numeric[i]) {
      unknown.push_back(i);
    }
  }
  if (known.size() == 1) return known[0];
  if (known.empty() && unknown.empty()) return std::nullopt;
  const std::string ends =
      "--columns " + std::to_string(roles.source + 1) + "," + std::to_string(roles.target + 1);
  const size_t guess = known.empty() ? unknown[0] : known[0];
  throw Error("cannot tell which of the columns " + listed(header) + " is the weight; give " + ends + "," +
              std::to_string(guess + 1) + " for " + shown(header[guess]) + ", or " + ends + " for none");
}

}  // namespace

Naming namingOf(const Cells& row) {
  const Names names = namesOf(row);
  const auto pair = [&](std::string_view first, std::string_view second) {
    const auto sources = columnsCalled(names, first);
    const auto targets = columnsCalled(names, second);
    return !sources.empty() && !targets.empty() && sources != targets;
  };
  const auto exactly = [&](std::string_view list) {
    return std::any_of(names.begin(), names.end(), [&](const Name& name) { return name.is(list); });
  };
  if (exactly(sourceWords) && exactly(targetWords)) return Naming::Sure;
  // `user_17` is a user, not the name of a column.
  const bool numbered = std::any_of(names.begin(), names.end(), [](const Name& name) {
    return std::any_of(name.whole.begin(), name.whole.end(), isDigit);
  });
  const bool likely = (exactly(likelySources) && exactly(likelyTargets)) ||
                      (!numbered && (pair(sourceWords, targetWords) || pair(userWords, itemWords)));
  return likely ? Naming::Likely : Naming::None;
}

std::optional<size_t> findColumn(const Cells& header, std::string_view name) {
  auto found = std::find(header.begin(), header.end(), name);
  if (found == header.end()) {
    found = std::find_if(header.begin(), header.end(),
                         [&](const std::string& cell) { return lowerCase(cell) == lowerCase(name); });
  }
  return found == header.end() ? std::nullopt : std::optional<size_t>(found - header.begin());
}

ColumnRoles rolesByName(const Cells& header, const std::vector<bool>& numeric, bool weightWanted) {
  const Names names = namesOf(header);
  ColumnRoles roles;
  findEnds(header, names, roles);
  if (weightWanted) roles.weight = findWeight(header, names, numeric, roles);
  return roles;
}

ColumnRoles rolesByOption(const Cells& choice, const Cells& header, size_t width) {
  std::vector<size_t> columns;
  for (const std::string& name : choice) {
    const auto number = parseExactly<size_t>(name);
    const auto column = number ? *number - 1 : findColumn(header, name);
    if (!column || *column >= width) {
      throw Error("--columns names " + shown(name) + ", but " +
                  (header.empty() ? "there are " + std::to_string(width) + " columns, numbered from 1"
                                  : "the columns are " + listed(header)));
    }
    columns.push_back(*column);
  }
  if (columns[0] == columns[1]) throw Error("--columns gives one column for both ends of an edge");
  ColumnRoles roles;
  roles.source = columns[0];
  roles.target = columns[1];
  if (columns.size() > 2) roles.weight = columns[2];
  return roles;
}

}  // namespace fal::rt
