#include "runtime/graph/ids.h"

#include "runtime/graph/numerals.h"

namespace fal::rt {
namespace {

class ConsecutiveIds final : public Ids {
 public:
  ConsecutiveIds(int64_t first, int32_t count) : first_(first), count_(count) {}

  void append(int32_t index, std::string& text) const override { appendNumber(first_ + index, text); }

  int32_t find(std::string_view id) const override {
    const auto value = parseInteger<int64_t>(trimmed(id));
    return value && *value >= first_ && *value < first_ + count_ ? static_cast<int32_t>(*value - first_) : -1;
  }

 private:
  int64_t first_;
  int32_t count_;
};

class TwoSidedIds final : public Ids {
 public:
  TwoSidedIds(Side left, int32_t leftPoints, Side right)
      : left_(std::move(left)), right_(std::move(right)), leftPoints_(leftPoints) {
    left_.kind += ':';
    right_.kind += ':';
  }

  void append(int32_t index, std::string& text) const override {
    const bool onLeft = index < leftPoints_;
    const Side& side = onLeft ? left_ : right_;
    text += side.kind;
    side.ids->append(onLeft ? index : index - leftPoints_, text);
  }

  /// An id that names no side is taken to be on the first.
  int32_t find(std::string_view id) const override {
    if (startsWith(id, right_.kind)) {
      const int32_t index = right_.ids->find(id.substr(right_.kind.size()));
      return index < 0 ? -1 : leftPoints_ + index;
    }
    return left_.ids->find(startsWith(id, left_.kind) ? id.substr(left_.kind.size()) : id);
  }

 private:
  Side left_;
  Side right_;
  int32_t leftPoints_;
};

}  // namespace

std::shared_ptr<const Ids> consecutiveIds(int64_t first, int32_t count) {
  return std::make_shared<ConsecutiveIds>(first, count);
}

std::shared_ptr<const Ids> twoSidedIds(Side left, int32_t leftPoints, Side right) {
  return std::make_shared<TwoSidedIds>(std::move(left), leftPoints, std::move(right));
}

void appendId(const Ids* ids, int32_t index, std::string& text) {
  if (ids == nullptr) {
    appendNumber(index, text);
  } else {
    ids->append(index, text);
  }
}

std::string idOf(const Ids* ids, int32_t index) {
  std::string text;
  appendId(ids, index, text);
  return text;
}

}  // namespace fal::rt
