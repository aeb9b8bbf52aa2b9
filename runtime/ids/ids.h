// The names that a file gives to points.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/text.h"

namespace fal::rt {

/// Maps between ids and indices. Indices follow the order of the ids.
class Ids : public std::enable_shared_from_this<Ids> {
 public:
  virtual ~Ids() = default;
  /// Appends the id of a point as the file wrote it.
  virtual void append(int32_t index, std::string& text) const = 0;
  /// The index of the point with this id, or -1.
  virtual int32_t find(std::string_view id) const = 0;
  /// Appends the bytes that `loadIds` takes.
  virtual void save(std::string& bytes) const = 0;
  /// One more than the largest, if they are numbers. It stops at the largest value of its type.
  virtual std::optional<int64_t> nextNumber() const { return std::nullopt; }
  /// These `count` ids, and then new ones up to `newCount`.
  virtual std::shared_ptr<const Ids> extended(int32_t count, int32_t newCount) const;
  /// The ids of some of the points, whose indices ascend.
  virtual std::shared_ptr<const Ids> only(const std::vector<int32_t>& kept) const;
};

/// Throws Error unless these are the saved ids of `count` points.
std::shared_ptr<const Ids> loadIds(std::string_view saved, int32_t count);

/// Compares as bytes, or by value if both are whole numbers and `numeric` is set.
int compareIds(std::string_view left, std::string_view right, bool numeric);

/// The index from `low` up to `high` for which `idAt` gives this id, or -1.
template <class IdAt>
int32_t searchIds(int32_t low, int32_t high, std::string_view id, bool numeric, const IdAt& idAt) {
  if (numeric && !plainInteger(id)) return -1;
  while (low < high) {
    const int32_t middle = low + (high - low) / 2;
    const int order = compareIds(idAt(middle), id, numeric);
    if (order == 0) return middle;
    if (order < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return -1;
}

/// The ids `first`, `first + 1` and so on.
std::shared_ptr<const Ids> consecutiveIds(int64_t first, int32_t count);

std::shared_ptr<const Ids> numberIds(std::vector<uint32_t> ascending);
/// Ids as they were written, in the order of `compareIds`. Each lies in `text` from its start to the next.
std::shared_ptr<const Ids> spelledIds(std::string text, std::vector<uint64_t> starts, bool numeric);

/// One side of a bipartite graph. Its ids are written `kind:id`.
struct Side {
  std::string kind;
  std::shared_ptr<const Ids> ids;
};

/// The `leftPoints` ids of one side, then those of the other.
std::shared_ptr<const Ids> twoSidedIds(Side left, int32_t leftPoints, Side right);
/// The same ids, but those of two sides are written without their `kind:`.
std::shared_ptr<const Ids> withoutKinds(const std::shared_ptr<const Ids>& ids);

/// Appends a point's id, or its index if `ids` is null.
void appendId(const Ids* ids, int32_t index, std::string& text);
std::string idOf(const Ids* ids, int32_t index);

}  // namespace fal::rt
