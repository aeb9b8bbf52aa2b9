// The text that a device compiles: kernels, and the skeletons of runtime/kernels/ that the build embeds.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/device/schedule.h"

namespace fal::rt {

/// Kernels that are built together. `options` are words of the form -DNAME=value.
struct KernelLibrary {
  std::string source;
  std::string options;
};

/// An FPGA's binary is made once, so its regions are always those that can run on a partition.
inline constexpr const char* partitionedOption = "-DFAL_PARTITIONED=1";

/// `source` with each `#include "file"` replaced by that embedded file, or by the schedule's own if it has
/// one, such as gpu_file.
std::string withSkeletons(std::string_view source, Schedule schedule = Schedule::Cpu);

/// The whole text for a schedule, with the options spelt out.
std::string completeSource(const KernelLibrary& library, Schedule schedule);

/// The name of a kernel whose presence shows that an FPGA's binary was made from this library.
std::string fingerprintKernel(const KernelLibrary& library);

/// One file for an FPGA's offline compiler, which needs no options.
std::string offlineSource(const std::vector<KernelLibrary>& libraries);

}  // namespace fal::rt
