#include "runtime/io/read/weight_conversion.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/base/parallel.h"
#include "runtime/base/text.h"
#include "runtime/graph/weights.h"
#include "runtime/io/text/weight_parser.h"

namespace fal::rt {
namespace {

constexpr size_t grain = size_t{1} << 19;

/// Whether a cast gives what parsing the value's text would.
template <class To, class From>
bool castSuits(From value) {
  if constexpr (std::is_floating_point_v<To>) {
    return std::fabs(static_cast<double>(value)) <= std::numeric_limits<To>::max();
  } else {
    const auto rough = static_cast<double>(value);
    constexpr double exact = 0x1p53;
    return rough >= std::max<double>(std::numeric_limits<To>::min(), -exact) &&
           rough <= std::min(static_cast<double>(std::numeric_limits<To>::max()), exact) &&
           static_cast<From>(static_cast<To>(value)) == value;
  }
}

template <class From>
void convertByText(From value, ScalarType type, void* to) {
  std::string digits;
  appendNumber(+value, digits);
  parseWeight(digits, type, DecimalMark::Point, to);
}

/// Only checks the values if both arrays are one, so that the pages of a mapped file stay shared.
template <class From, class To>
void convertRange(const From* from, size_t count, ScalarType type, To* to) {
  const bool store = static_cast<const void*>(from) != to;
  for (size_t i = 0; i < count; ++i) {
    To value{};
    if (castSuits<To>(from[i])) {
      value = static_cast<To>(from[i]);
    } else {
      convertByText(from[i], type, &value);
    }
    if (store) to[i] = value;
  }
}

}  // namespace

Memory unitWeights(size_t count, ScalarType type) {
  if (type == ScalarType::None) return {};
  Memory weights(count * sizeOf(type));
  parallelRanges(count, grain, [&](size_t begin, size_t end) {
    withType(type, [&](auto zero) {
      std::fill_n(static_cast<decltype(zero)*>(weights.data()) + begin, end - begin, 1);
    });
  });
  return weights;
}

void convertWeights(const void* from, ScalarType old, size_t count, void* to, ScalarType type) {
  withType(type, [&](auto zero) {
    withType(old, [&](auto oldZero) {
      convertRange(static_cast<const decltype(oldZero)*>(from), count, type,
                   static_cast<decltype(zero)*>(to));
    });
  });
}

void convertWeights(Topology& graph, ScalarType type) {
  const ScalarType old = graph.weightType;
  Memory& weights = graph.out.weights;
  if (old == ScalarType::None || type == ScalarType::None) {
    weights = unitWeights(graph.edges(), type);
  } else if (old != type || isReal(type)) {
    Memory converted = type == old ? Memory() : Memory(graph.edges() * sizeOf(type));
    const WeightView from(weights, sizeOf(old));
    const WeightView to(type == old ? weights : converted, sizeOf(type));
    parallelRanges(graph.edges(), grain, [&](size_t begin, size_t end) {
      convertWeights(from[begin], old, end - begin, to[begin], type);
    });
    if (type != old) weights = std::move(converted);
  }
  graph.weightType = type;
}

}  // namespace fal::rt
