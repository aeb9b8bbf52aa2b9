#include "stdlib/dense/engine/tuning.h"

#include <algorithm>

#include "stdlib/dense/engine/engine.h"

namespace fal::rt {

std::vector<TuningSearch> denseSearches(Device& device) {
  std::vector<TuningSearch> searches;
  for (const ScalarType type : {ScalarType::Float, ScalarType::Double}) {
    if (device.schedule() == Schedule::Fpga || (type == ScalarType::Double && !device.features().doubles))
      continue;
    const dense::Geometry usual = dense::defaultGeometry(device, type);
    const auto seconds = [&device, type] { return 1 / dense::measuredSpeed(device, type, true); };
    TuningSearch search = {type == ScalarType::Float ? "gemm of floats" : "gemm of doubles", {}, seconds};
    const auto vary = [&](const char* name, int64_t first, std::vector<int64_t> others) {
      others.erase(std::remove(others.begin(), others.end(), first), others.end());
      others.insert(others.begin(), first);
      search.parameters.push_back({dense::tunedName(type, name), std::move(others)});
    };
    if (device.schedule() == Schedule::Gpu) {
      vary("tile", usual.tile, {4, 8});
      vary("slab", usual.slab, {8, 16, 32});
      vary("side", usual.side, {8, 16});
    } else {
      vary("lanes", usual.lanes, {std::max(usual.lanes / 2, 2L)});
      vary("tile_rows", usual.tileRows, {usual.tileRows - 2, usual.tileRows + 1, 2 * usual.tileRows});
      vary("tile_vectors", usual.tileVectors, {2, 3, 4});
      vary("depth", usual.depth, {usual.depth / 2, usual.depth * 3 / 4, usual.depth * 3 / 2});
      vary("block_values", usual.blockValues,
           {usual.blockValues / 2, usual.blockValues * 3 / 2, usual.blockValues * 2});
    }
    searches.push_back(std::move(search));
  }
  return searches;
}

}  // namespace fal::rt
