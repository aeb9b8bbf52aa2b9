// The sources and options of the dense kernels, as far as falc must know them too: an FPGA's are built ahead
// of time.
#pragma once

#include <string>

#include "runtime/device/kernel_source.h"

namespace fal::rt::dense {

inline std::string cpuOptions(const std::string& real, long lanes, long tileRows, long tileVectors) {
  return "-DREAL=" + real + " -DLANES=" + std::to_string(lanes) + " -DTILE_ROWS=" + std::to_string(tileRows) +
         " -DTILE_VECTORS=" + std::to_string(tileVectors);
}

constexpr long fpgaLanes = 4;
constexpr long fpgaTileRows = 4;
constexpr long fpgaTileVectors = 2;
inline constexpr char fpgaSource[] = "#include \"dense_all.cl\"\n";

/// All kernels for `float` or `double`, each named `dense_NAME_TYPE`.
inline KernelLibrary fpgaLibrary(const std::string& real) {
  return {fpgaSource, cpuOptions(real, fpgaLanes, fpgaTileRows, fpgaTileVectors)};
}

}  // namespace fal::rt::dense
