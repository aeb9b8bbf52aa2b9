#include "tools/graph/source.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "runtime/base/error.h"
#include "runtime/io/read/weight_conversion.h"

namespace fal {
namespace {

/// A pipe gives its bytes only once.
bool canReadAgain(const std::string& path) {
  std::error_code ignored;
  return path != "-" && std::filesystem::is_regular_file(path, ignored);
}

}  // namespace

using rt::ScalarType;

const std::map<std::string, ScalarType>& weightTypesByName() {
  static const std::map<std::string, ScalarType> types{
      {"none", ScalarType::None},    {"bool", ScalarType::Bool},   {"char", ScalarType::Char},
      {"uchar", ScalarType::UChar},  {"int", ScalarType::Int},     {"uint", ScalarType::UInt},
      {"long", ScalarType::Long},    {"ulong", ScalarType::ULong}, {"float", ScalarType::Float},
      {"double", ScalarType::Double}};
  return types;
}

rt::GraphFile GraphSource::read() const {
  const auto readAs = [&](ScalarType type) {
    rt::ReadOptions typed = options;
    typed.weightType = type;
    return rt::readGraphFile(path, typed, !weightType);
  };
  rt::GraphFile file = readAs(weightType.value_or(ScalarType::Double));
  if (weightType || file.format == "falg" || file.graph.weightType == ScalarType::None) return file;

  const auto* weights = static_cast<const double*>(file.graph.out.weights.data());
  double least = 0;
  double greatest = 0;
  for (int64_t e = 0; e < file.graph.edges(); ++e) {
    if (std::trunc(weights[e]) != weights[e]) return file;
    least = std::min(least, weights[e]);
    greatest = std::max(greatest, weights[e]);
  }
  if (std::max(-least, greatest) < 0x1p53) {
    rt::convertWeights(file.graph,
                       least >= INT32_MIN && greatest < INT32_MAX ? ScalarType::Int : ScalarType::Long);
    return file;
  }
  // A double has rounded such whole numbers. If they fit 64 bits, only their text has all digits.
  const bool fitLong = least >= -0x1p63 && greatest <= 0x1p63;
  if (!fitLong && (least < 0 || greatest > 0x1p64)) return file;
  if (!canReadAgain(path)) {
    throw rt::Error(
        path + ": some weights are too large to be exact as double; give --weights long, ulong or double");
  }
  file = {};
  return readAs(fitLong ? ScalarType::Long : ScalarType::ULong);
}

rt::GraphFile GraphSource::readWithAnyWeights(std::string& unreadable) const {
  try {
    return read();
  } catch (const rt::Error& error) {
    if (weightType || !canReadAgain(path)) throw;
    rt::GraphFile file = GraphSource{path, options, ScalarType::None}.read();
    if (file.format == "falg") throw;
    unreadable = error.what();
    return file;
  }
}

}  // namespace fal
