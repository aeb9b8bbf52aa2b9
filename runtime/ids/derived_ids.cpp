// The ids of a graph that has gained or lost points.
#include <fmt/format.h>

#include <numeric>

#include "runtime/base/text.h"
#include "runtime/ids/ids.h"

namespace fal::rt {
namespace {

std::string plus(std::string digits, int64_t carry) {
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit, carry /= 10) {
    carry += *digit - '0';
    *digit = static_cast<char>('0' + carry % 10);
  }
  return carry > 0 ? std::to_string(carry) + digits : digits;
}

/// What comes before the indices of added points, so that they sort after the name of the last point.
std::string prefixAfter(const std::string& last, int32_t index) {
  // A graph that was saved and read again goes on as it would have.
  const std::string suffix = fmt::format("~{:010}", index);
  if (endsWith(last, suffix)) return last.substr(0, last.size() - suffix.size() + 1);
  return last < "~" ? "~" : last + "~";
}

/// Added points go on counting from the largest number. Among names they get names that sort last.
class ExtendedIds final : public Ids {
 public:
  ExtendedIds(std::shared_ptr<const Ids> base, int32_t baseCount, int32_t count)
      : base_(std::move(base)), baseCount_(baseCount), count_(count), first_(base_->nextNumber()) {
    const std::string last = baseCount > 0 ? idOf(base_.get(), baseCount - 1) : "";
    if (!first_) {
      prefix_ = prefixAfter(last, baseCount - 1);
    } else if (*first_ > INT64_MAX - INT32_MAX) {
      largest_ = plainInteger(last).value_or("0");
    }
  }

  void append(int32_t index, std::string& text) const override {
    if (index < baseCount_) {
      base_->append(index, text);
    } else if (!first_) {
      text += fmt::format("{}{:010}", prefix_, index);
    } else if (largest_.empty()) {
      appendNumber(*first_ + (index - baseCount_), text);
    } else {
      text += plus(largest_, index - baseCount_ + 1);
    }
  }

  int32_t find(std::string_view id) const override {
    if (const int32_t index = base_->find(id); index >= 0) return index;
    return searchIds(baseCount_, count_, trimmed(id), first_.has_value(),
                     [&](int32_t index) { return idOf(this, index); });
  }

  void save(std::string& bytes) const override {
    std::vector<int32_t> all(count_);
    std::iota(all.begin(), all.end(), 0);
    only(all)->save(bytes);
  }

  std::optional<int64_t> nextNumber() const override {
    if (!first_) return std::nullopt;
    return largest_.empty() ? *first_ + (count_ - baseCount_) : INT64_MAX;
  }

  std::shared_ptr<const Ids> extended(int32_t /*count*/, int32_t newCount) const override {
    auto longer = std::make_shared<ExtendedIds>(*this);
    longer->count_ = newCount;
    return longer;
  }

 private:
  std::shared_ptr<const Ids> base_;
  int32_t baseCount_;
  int32_t count_;
  /// Among numbers: the first added id, and the digits of the one before it if 64 bits may not hold them all.
  std::optional<int64_t> first_;
  std::string largest_;
  /// Among names.
  std::string prefix_;
};

}  // namespace

std::shared_ptr<const Ids> Ids::extended(int32_t count, int32_t newCount) const {
  return std::make_shared<ExtendedIds>(shared_from_this(), count, newCount);
}

std::shared_ptr<const Ids> Ids::only(const std::vector<int32_t>& kept) const {
  std::string text;
  std::vector<uint64_t> starts = {0};
  for (const int32_t index : kept) {
    append(index, text);
    starts.push_back(text.size());
  }
  return spelledIds(std::move(text), std::move(starts), nextNumber().has_value());
}

}  // namespace fal::rt
