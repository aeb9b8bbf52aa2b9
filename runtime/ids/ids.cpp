#include "runtime/ids/ids.h"

#include <algorithm>

#include "runtime/base/bytes.h"
#include "runtime/base/text.h"

namespace fal::rt {
namespace {

/// The first byte of saved ids. Files hold these.
namespace mark {
constexpr char consecutive = 'c';
constexpr char numbers = 'n';
constexpr char spelledNumbers = 's';
constexpr char names = 'w';
constexpr char twoSided = 't';
constexpr char bareSides = 'b';
}  // namespace mark

class ConsecutiveIds final : public Ids {
 public:
  ConsecutiveIds(int64_t first, int32_t count) : first_(first), count_(count) {}

  void append(int32_t index, std::string& text) const override { appendNumber(first_ + index, text); }

  int32_t find(std::string_view id) const override {
    const auto value = parseInteger<int64_t>(trimmed(id));
    return value && *value >= first_ && *value < first_ + count_ ? static_cast<int32_t>(*value - first_) : -1;
  }

  void save(std::string& bytes) const override { (bytes += mark::consecutive) += bytesOf(&first_); }
  std::optional<int64_t> nextNumber() const override { return first_ + count_; }

 private:
  int64_t first_;
  int32_t count_;
};

class NumberIds final : public Ids {
 public:
  explicit NumberIds(std::vector<uint32_t> ascending) : numbers_(std::move(ascending)) {}

  void append(int32_t index, std::string& text) const override { appendNumber(numbers_[index], text); }

  int32_t find(std::string_view id) const override {
    const auto value = parseInteger<uint32_t>(trimmed(id));
    if (!value) return -1;
    const auto found = std::lower_bound(numbers_.begin(), numbers_.end(), *value);
    return found != numbers_.end() && *found == *value ? static_cast<int32_t>(found - numbers_.begin()) : -1;
  }

  void save(std::string& bytes) const override { appendList(numbers_, bytes += mark::numbers); }
  std::optional<int64_t> nextNumber() const override {
    return numbers_.empty() ? 0 : numbers_.back() + int64_t{1};
  }

 private:
  std::vector<uint32_t> numbers_;
};

class SpelledIds final : public Ids {
 public:
  SpelledIds(std::string text, std::vector<uint64_t> starts, bool numeric)
      : numeric_(numeric), text_(std::move(text)), starts_(std::move(starts)) {}

  void append(int32_t index, std::string& text) const override { text += at(index); }

  int32_t find(std::string_view id) const override {
    const int32_t index = search(id);
    return index >= 0 ? index : search(trimmed(id));
  }

  void save(std::string& bytes) const override {
    appendList(text_, bytes += numeric_ ? mark::spelledNumbers : mark::names);
    appendList(starts_, bytes);
  }

  std::optional<int64_t> nextNumber() const override {
    if (!numeric_) return std::nullopt;
    const std::string_view last = starts_.size() > 1 ? at(starts_.size() - 2) : "-1";
    const int64_t value = parseInteger<int64_t>(last).value_or(startsWith(last, "-") ? -1 : INT64_MAX);
    return value < INT64_MAX ? value + 1 : INT64_MAX;
  }

 private:
  std::string_view at(size_t i) const { return {text_.data() + starts_[i], starts_[i + 1] - starts_[i]}; }

  int32_t search(std::string_view id) const {
    return searchIds(0, static_cast<int32_t>(starts_.size() - 1), id, numeric_,
                     [&](int32_t i) { return at(i); });
  }

  bool numeric_;
  std::string text_;
  std::vector<uint64_t> starts_;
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
    if (!bare_) text += side.kind;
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

  void save(std::string& bytes) const override {
    (bytes += bare_ ? mark::bareSides : mark::twoSided) += bytesOf(&leftPoints_);
    for (const Side* side : {&left_, &right_}) {
      appendList(side->kind.substr(0, side->kind.size() - 1), bytes);
      side->ids->save(bytes);
    }
  }

  /// New points are of the second kind.
  std::shared_ptr<const Ids> extended(int32_t count, int32_t newCount) const override {
    auto copy = std::make_shared<TwoSidedIds>(*this);
    copy->right_.ids = right_.ids->extended(count - leftPoints_, newCount - leftPoints_);
    return copy;
  }

  std::shared_ptr<const Ids> only(const std::vector<int32_t>& kept) const override {
    const auto middle = std::lower_bound(kept.begin(), kept.end(), leftPoints_);
    std::vector<int32_t> right(middle, kept.end());
    for (int32_t& index : right) index -= leftPoints_;
    auto copy = std::make_shared<TwoSidedIds>(*this);
    copy->left_.ids = left_.ids->only({kept.begin(), middle});
    copy->right_.ids = right_.ids->only(right);
    copy->leftPoints_ = static_cast<int32_t>(middle - kept.begin());
    return copy;
  }

  std::shared_ptr<const Ids> madeBare() const {
    auto copy = std::make_shared<TwoSidedIds>(*this);
    copy->bare_ = true;
    return copy;
  }

 private:
  Side left_;
  Side right_;
  int32_t leftPoints_;
  bool bare_ = false;
};

void require(bool sound) {
  if (!sound) throw Error("the ids do not fit the points");
}

std::shared_ptr<const Ids> loadOneSide(char kind, ByteReader& bytes, int32_t count) {
  if (kind == mark::consecutive) {
    const auto first = bytes.value<int64_t>();
    require(first <= INT64_MAX - count);
    return consecutiveIds(first, count);
  }
  if (kind == mark::numbers) {
    auto numbers = bytes.list<std::vector<uint32_t>>();
    require(numbers.size() == static_cast<size_t>(count) && std::is_sorted(numbers.begin(), numbers.end()));
    return numberIds(std::move(numbers));
  }
  require(kind == mark::spelledNumbers || kind == mark::names);
  auto text = bytes.list<std::string>();
  auto starts = bytes.list<std::vector<uint64_t>>();
  require(starts.size() == static_cast<size_t>(count) + 1 && std::is_sorted(starts.begin(), starts.end()) &&
          starts.back() == text.size());
  return spelledIds(std::move(text), std::move(starts), kind == mark::spelledNumbers);
}

}  // namespace

int compareIds(std::string_view left, std::string_view right, bool numeric) {
  if (!numeric) return left.compare(right);
  const auto small = parseExactly<int64_t>(left);
  if (const auto other = parseExactly<int64_t>(right); small && other) {
    return static_cast<int>(*small > *other) - static_cast<int>(*small < *other);
  }
  const std::string a = plainInteger(left).value_or("0");
  const std::string b = plainInteger(right).value_or("0");
  const bool negative = a[0] == '-';
  if (negative != (b[0] == '-')) return negative ? -1 : 1;
  const int byLength = a.size() < b.size() ? -1 : 1;
  const int order = a.size() == b.size() ? a.compare(b) : byLength;
  return negative ? -order : order;
}

std::shared_ptr<const Ids> loadIds(std::string_view saved, int32_t count) {
  ByteReader bytes(saved);
  const auto kind = bytes.value<char>();
  if (kind != mark::twoSided && kind != mark::bareSides) return loadOneSide(kind, bytes, count);
  const auto leftPoints = bytes.value<int32_t>();
  require(leftPoints >= 0 && leftPoints <= count);
  const auto loadSide = [&](int32_t points) {
    return Side{bytes.list<std::string>(), loadOneSide(bytes.value<char>(), bytes, points)};
  };
  Side left = loadSide(leftPoints);
  const auto ids = twoSidedIds(std::move(left), leftPoints, loadSide(count - leftPoints));
  return kind == mark::bareSides ? withoutKinds(ids) : ids;
}

std::shared_ptr<const Ids> numberIds(std::vector<uint32_t> ascending) {
  return std::make_shared<NumberIds>(std::move(ascending));
}

std::shared_ptr<const Ids> spelledIds(std::string text, std::vector<uint64_t> starts, bool numeric) {
  return std::make_shared<SpelledIds>(std::move(text), std::move(starts), numeric);
}

std::shared_ptr<const Ids> consecutiveIds(int64_t first, int32_t count) {
  return std::make_shared<ConsecutiveIds>(first, count);
}

std::shared_ptr<const Ids> twoSidedIds(Side left, int32_t leftPoints, Side right) {
  return std::make_shared<TwoSidedIds>(std::move(left), leftPoints, std::move(right));
}

std::shared_ptr<const Ids> withoutKinds(const std::shared_ptr<const Ids>& ids) {
  const auto* sides = dynamic_cast<const TwoSidedIds*>(ids.get());
  return sides != nullptr ? sides->madeBare() : ids;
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
