// The ids of a graph that has gained or lost points.
#include <fmt/format.h>

#include <numeric>

#include "runtime/base/text.h"
#include "runtime/ids/ids.h"

namespace fal::rt {
namespace {

/// Added points go on counting from the largest number. Among names they get names that sort last.
class ExtendedIds final : public Ids {
 public:
  ExtendedIds(std::shared_ptr<const Ids> base, int32_t baseCount, int32_t count)
      : base_(std::move(base)), baseCount_(baseCount), count_(count), first_(base_->nextNumber()) {
    if (first_ && *first_ > INT64_MAX - INT32_MAX) first_.reset();
    const std::string last = baseCount > 0 ? idOf(base_.get(), baseCount - 1) : "";
    // A graph that was saved and read again goes on as it would have.
    const std::string suffix = fmt::format("~{:010}", baseCount - 1);
    const bool wasAdded = last.size() >= suffix.size() && last.substr(last.size() - suffix.size()) == suffix;
    prefix_ = (wasAdded ? last.substr(0, last.size() - suffix.size()) : last < "~" ? "" : last) + "~";
  }

  void append(int32_t index, std::string& text) const override {
    if (index < baseCount_) return base_->append(index, text);
    if (first_) return appendNumber(*first_ + (index - baseCount_), text);
    text += fmt::format("{}{:010}", prefix_, index);
  }

  int32_t find(std::string_view id) const override {
    if (const int32_t index = base_->find(id); index >= 0) return index;
    if (!first_ && !startsWith(id, prefix_)) return -1;
    const auto number = parseInteger<int64_t>(trimmed(first_ ? id : id.substr(prefix_.size())));
    const int64_t least = first_.value_or(baseCount_);
    if (!number || *number < least || *number >= least + (count_ - baseCount_)) return -1;
    return static_cast<int32_t>(*number - least + baseCount_);
  }

  void save(std::string& bytes) const override {
    std::vector<int32_t> all(count_);
    std::iota(all.begin(), all.end(), 0);
    only(all)->save(bytes);
  }

  std::optional<int64_t> nextNumber() const override {
    return first_ ? std::optional(*first_ + (count_ - baseCount_)) : std::nullopt;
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
  std::optional<int64_t> first_;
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
