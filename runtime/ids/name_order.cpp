// Names are sorted by numbers that order as they do, so that their text, which is scattered, is seldom read.
#include "runtime/ids/name_order.h"

#include <omp.h>

#include <algorithm>

#include "runtime/base/parallel.h"
#include "runtime/base/text.h"
#include "runtime/ids/ids.h"

namespace fal::rt {
namespace {

struct Keyed {
  uint64_t key;
  NameTable::Record record;
};

struct Run {
  Keyed* first;
  Keyed* last;

  Keyed* begin() const { return first; }
  Keyed* end() const { return last; }
  size_t size() const { return last - first; }
};

constexpr auto byKey = [](const Keyed& a, const Keyed& b) { return a.key < b.key; };

void keyByValue(Run run) {
  for (Keyed& each : run) {
    const std::string_view id = each.record.name();
    const int64_t value = parseInteger<int64_t>(id).value_or(id[0] == '-' ? INT64_MIN : INT64_MAX);
    each.key = static_cast<uint64_t>(value) ^ (uint64_t{1} << 63);
  }
}

/// The keys are the eight bytes after those that all the names share.
void keyByBytes(Run run) {
  std::string_view common = run.first->record.name();
  for (const Keyed& each : run) {
    const std::string_view id = each.record.name();
    common = common.substr(
        0, std::mismatch(common.begin(), common.end(), id.begin(), id.end()).first - common.begin());
  }
  for (Keyed& each : run) {
    uint64_t bytes = 0;
    each.record.name().copy(static_cast<char*>(static_cast<void*>(&bytes)), sizeof bytes, common.size());
    each.key = __builtin_bswap64(bytes);
  }
}

/// Cuts a run into pieces that can be sorted apart: smaller keys come in earlier ones, and equal keys in one.
std::vector<Run> piecesOf(Run whole) {
  std::vector<Run> pieces{whole};
  for (size_t count = 1;
       count < 2 * static_cast<size_t>(omp_get_max_threads()) && whole.size() / count > 1 << 15; count *= 2) {
    std::vector<Run> halves(2 * count);
    parallelFor(count, [&](size_t i) {
      const Run run = pieces[i];
      std::vector<uint64_t> sample{0};
      for (size_t at = 0; at < run.size(); at += 256) sample.push_back(run.first[at].key);
      std::sort(sample.begin(), sample.end());
      Keyed* middle = std::partition(run.first, run.last,
                                     [&](const Keyed& each) { return each.key < sample[sample.size() / 2]; });
      halves[2 * i] = {run.first, middle};
      halves[2 * i + 1] = {middle, run.last};
    });
    pieces = std::move(halves);
  }
  return pieces;
}

void sortRun(Run run, bool numeric, int keysLeft) {
  std::sort(run.first, run.last, byKey);
  for (Run ties{run.first, run.first}; ties.last != run.last; ties.first = ties.last) {
    ties.last =
        std::find_if(ties.first, run.last, [&](const Keyed& each) { return each.key != ties.first->key; });
    if (!numeric && keysLeft > 0 && ties.size() > 4) {
      keyByBytes(ties);
      sortRun(ties, false, keysLeft - 1);
    } else if (ties.size() > 1) {
      std::sort(ties.first, ties.last, [&](const Keyed& a, const Keyed& b) {
        return compareIds(a.record.name(), b.record.name(), numeric) < 0;
      });
    }
  }
}

}  // namespace

void sortNames(std::vector<NameTable::Record>& names, bool numeric) {
  if (names.empty()) return;
  const HostArray<Keyed> keyed(names.size());
  for (size_t i = 0; i < names.size(); ++i) keyed[i].record = names[i];
  const Run all{keyed.begin(), keyed.end()};
  if (numeric) {
    keyByValue(all);
  } else {
    keyByBytes(all);
  }
  const std::vector<Run> pieces = piecesOf(all);
  parallelFor(pieces.size(), [&](size_t i) { sortRun(pieces[i], numeric, 8); });
  for (size_t i = 0; i < names.size(); ++i) names[i] = keyed[i].record;
}

}  // namespace fal::rt
