#include "runtime/io/read/formats.h"

#include <unistd.h>

#include <algorithm>

#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace fal::rt {

std::optional<std::string> refusalOfSize(uint64_t points) {
  const std::string claim = "the header declares " + std::to_string(points) + " points, ";
  if (points > INT32_MAX) return claim + "and the most there can be is 2147483647";
  const auto memory = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  // The offsets of both directions are the least that any program needs.
  if (points * 2 * sizeof(int64_t) > memory) return claim + "more than fit in this machine's memory";
  return std::nullopt;
}

bool offsetsRiseTo(const HostArray<int64_t>& offsets, uint64_t edges) {
  return offsets[0] == 0 && offsets.end()[-1] == static_cast<int64_t>(edges) &&
         std::is_sorted(offsets.begin(), offsets.end());
}

std::string strayEdge(uint64_t target, uint64_t points) {
  return "an edge leads to point " + std::to_string(target) + " of " + std::to_string(points);
}

SizeLine::SizeLine(const TextFile& file, const Tokenizer& row)
    : file_(file), line_(row.line()), fields_(row.texts()) {}

int64_t SizeLine::count(size_t field) const {
  if (field >= fields_.size()) fail("the line of sizes has too few numbers");
  const auto value = parseInteger<int64_t>(fields_[field]);
  if (!value || *value < 0) fail("expected a size, found " + shown(fields_[field]));
  return *value;
}

int32_t SizeLine::points(size_t field) const {
  const int64_t value = count(field);
  if (const auto refusal = refusalOfSize(value)) fail(*refusal);
  return static_cast<int32_t>(value);
}

void SizeLine::expect(size_t field, int64_t found, const std::string& things,
                      const std::string& advice) const {
  if (found == count(field)) return;
  fail("the header declares " + fields_[field] + " " + things + ", but the file has " +
       std::to_string(found) + advice);
}

uint32_t IdRange::indexOfUnusual(std::string_view id) const {
  if (!plainInteger(id)) throw Error("expected the number of a point, found " + shown(id));
  const int64_t value = parseInteger<int64_t>(id).value_or(-1);
  if (value >= first && value - first < count) return static_cast<uint32_t>(value - first);
  throw Error("id " + std::string(id) + " is out of range: the header declares " + std::to_string(count) +
              " points, numbered from " + std::to_string(first));
}

void expectFields(const Tokenizer& row, size_t least, size_t most, const char* shape) {
  if (row.size() >= least && row.size() <= most) return;
  throw Error(std::string("expected '") + shape + "', found " + std::to_string(row.size()) +
              (row.size() == 1 ? " field" : " fields"));
}

}  // namespace fal::rt
