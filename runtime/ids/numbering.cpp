#include "runtime/ids/numbering.h"

#include <algorithm>
#include <array>

#include "runtime/base/error.h"
#include "runtime/base/parallel.h"
#include "runtime/base/text.h"
#include "runtime/ids/name_order.h"

namespace fal::rt {
namespace {

using Columns = std::vector<IdColumn*>;

size_t totalSize(const Columns& columns) {
  size_t total = 0;
  for (const IdColumn* column : columns) total += column->values.size();
  return total;
}

/// In parallel, unless there is so little to do that starting threads would cost more.
void forEachColumn(const Columns& columns, const std::function<void(size_t, IdColumn&)>& visit) {
  const size_t grain = totalSize(columns) < (size_t{1} << 18) ? columns.size() + 1 : 1;
  parallelRanges(columns.size(), grain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) visit(i, *columns[i]);
  });
}

/// The builtin is a call into a library unless the build may assume the instruction.
uint32_t countBits(uint32_t bits) {
  bits -= bits >> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
  return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

/// Which of 32 numbers occur, and how many before them do.
struct RankedWord {
  uint32_t bits;
  uint32_t before;
};

/// In pieces, so that the lookups overlap and the counting is done in vectors.
void replaceByRanks(const RankedWord* words, uint32_t* ids, size_t count) {
  std::array<uint32_t, 256> earlier;  // NOLINT(*-member-init): filled as far as it is read
  for (size_t length = 0; count > 0; ids += length, count -= length) {
    length = std::min(count, earlier.size());
    for (size_t i = 0; i < length; ++i) {
      const RankedWord word = words[ids[i] / 32];
      earlier[i] = word.bits << (31 - ids[i] % 32);
      ids[i] = word.before;
    }
    for (size_t i = 0; i < length; ++i) ids[i] += countBits(earlier[i]) - 1;
  }
}

/// A number's index is its rank in a bitmap of those that occur, which is small enough for the cache.
Numbering numberByRank(const Columns& columns, uint32_t largest, Team& team) {
  const HostArray<uint64_t> seen(largest / 64 + 1);
  forEachColumn(columns, [&](size_t, IdColumn& column) {
    for (const uint32_t id : column.values) {
      const uint64_t bit = uint64_t{1} << (id % 64);
      uint64_t* word = &seen[id / 64];
      if ((__atomic_load_n(word, __ATOMIC_RELAXED) & bit) == 0)
        __atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
    }
  });
  team.combine(seen.data(), seen.size(), [](uint64_t a, uint64_t b) { return a | b; });
  std::vector<uint32_t> numbers;
  const HostArray<RankedWord> words(2 * seen.size());
  for (uint32_t w = 0; w < words.size(); ++w) {
    words[w] = {static_cast<uint32_t>(seen[w / 2] >> (w % 2 * 32)),
                static_cast<uint32_t>(checkedPointCount(numbers.size()))};
    for (uint32_t bits = words[w].bits; bits != 0; bits &= bits - 1)
      numbers.push_back(w * 32 + __builtin_ctz(bits));
  }
  const int32_t points = checkedPointCount(numbers.size());
  const uint32_t first = numbers.empty() ? 0 : numbers.front();
  if (numbers.empty() || largest - first == numbers.size() - 1) {
    if (first > 0) {
      forEachColumn(columns, [&](size_t, IdColumn& column) {
        for (uint32_t& id : column.values) id -= first;
      });
    }
    return {points, consecutiveIds(first, points)};
  }
  forEachColumn(columns, [&](size_t, IdColumn& column) {
    replaceByRanks(words.data(), column.values.data(), column.values.size());
  });
  numbers.shrink_to_fit();
  return {points, numberIds(std::move(numbers))};
}

void addNames(std::vector<Message> messages, NameTable& table) {
  parallelFor(messages.size(), [&](size_t i) {
    Message message = std::move(messages[i]);
    std::vector<uint32_t> codes(NameTable::batchSize);
    for (std::vector<std::string_view> batch; !message.atEnd(); batch.clear()) {
      while (!message.atEnd() && batch.size() < codes.size()) batch.push_back(message.takeText());
      table.encode(batch.data(), batch.size(), codes.data());
    }
  });
}

/// Gives each rank's table the names of all. A name first goes to one rank, which passes it on once.
void shareNames(NameTable& names, Team& team) {
  std::vector<Message> outgoing(team.size());
  for (const auto record : names.records()) {
    const auto hash = static_cast<uint32_t>(std::hash<std::string_view>()(record.name()));
    outgoing[hash % outgoing.size()].putText(record.name());
  }
  NameTable distinct;
  addNames(team.allToAll(std::move(outgoing)), distinct);
  Message own;
  for (const auto record : distinct.records()) own.putText(record.name());
  distinct.clear();
  addNames(team.allGather(std::move(own)), names);
}

void refuseTwoSpellings(std::string_view one, std::string_view other, const std::string& label) {
  if (compareIds(one, other, true) != 0) return;
  const auto [a, b] = std::minmax(one, other);
  throw Error(label + ": the ids '" + std::string(a) + "' and '" + std::string(b) +
              "' are one number in two spellings; write them alike if they are one point, or put a letter "
              "before them if they are two");
}

Numbering numberByName(const Columns& columns, NameTable& names, Team& team, const std::string& label) {
  forEachColumn(columns, [&](size_t, IdColumn& column) {
    if (!column.coded) names.encodeNumbers(column.values.data(), column.values.size());
  });
  if (!team.alone()) shareNames(names, team);
  names.freeze();
  std::vector<NameTable::Record> order = names.records();
  const int32_t points = checkedPointCount(order.size());
  const bool numeric = std::all_of(order.begin(), order.end(), [](NameTable::Record record) {
    return parseExactly<int64_t>(record.name()) || plainInteger(record.name());
  });
  size_t length = 0;
  for (const auto record : order) length += record.name().size();
  sortNames(order, numeric);

  std::string text;
  text.reserve(length);
  std::vector<uint64_t> starts(order.size() + 1);
  const HostArray<uint32_t> indexOfCode(names.codes());
  for (uint32_t i = 0; i < order.size(); ++i) {
    if (i + 16 < order.size()) __builtin_prefetch(order[i + 16].bytes);
    if (numeric && i > 0) refuseTwoSpellings(order[i - 1].name(), order[i].name(), label);
    text += order[i].name();
    starts[i + 1] = text.size();
    indexOfCode[order[i].code()] = i;
  }
  names.clear();
  forEachColumn(columns, [&](size_t, IdColumn& column) {
    uint32_t* codes = column.values.data();
    for (size_t i = 0, count = column.values.size(); i < count; ++i) {
      __builtin_prefetch(&indexOfCode[codes[std::min(i + 32, count - 1)]]);
      codes[i] = indexOfCode[codes[i]];
    }
  });
  return {points, spelledIds(std::move(text), std::move(starts), numeric)};
}

}  // namespace

int32_t checkedPointCount(size_t points) {
  if (points > INT32_MAX) throw Error("there are more than 2147483647 points");
  return static_cast<int32_t>(points);
}

Numbering numberPoints(const Columns& columns, NameTable& names, Team& team, const std::string& label) {
  if (team.any(std::any_of(columns.begin(), columns.end(),
                           [](const IdColumn* column) { return column->coded; }))) {
    return numberByName(columns, names, team, label);
  }
  std::vector<uint32_t> largestOf(columns.size() + 1);
  forEachColumn(columns, [&](size_t i, IdColumn& column) {
    uint32_t most = 0;
    for (const uint32_t id : column.values) most = std::max(most, id);
    largestOf[i] = most;
  });
  const auto largest = static_cast<uint32_t>(team.max(*std::max_element(largestOf.begin(), largestOf.end())));
  const bool bitmapIsSmall = largest / 16 <= team.sum(static_cast<int64_t>(totalSize(columns))) + (1 << 18);
  return bitmapIsSmall ? numberByRank(columns, largest, team) : numberByName(columns, names, team, label);
}

}  // namespace fal::rt
