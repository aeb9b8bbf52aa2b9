#include "runtime/device/features.h"

#include <algorithm>

namespace fal::rt {
namespace {

bool hasExtension(const cl::Device& device, const std::string& name) {
  return (" " + device.getInfo<CL_DEVICE_EXTENSIONS>() + " ").find(" " + name + " ") != std::string::npos;
}

size_t atMost(const Tuning& tuning, const std::string& name, size_t own) {
  return std::clamp<int64_t>(tuning.value(name, static_cast<int64_t>(own)), 1, static_cast<int64_t>(own));
}

std::string placeAfter(std::string_view kernels, std::string_view label) {
  const std::string_view head = kernels.substr(0, kernels.find("\n#include"));
  const size_t found = head.find(label);
  if (found == std::string_view::npos) return "";
  const std::string_view rest = head.substr(found + label.size());
  return std::string(rest.substr(0, rest.find('\n')));
}

}  // namespace

Schedule classOf(const cl::Device& device) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return Schedule::Cpu;
  return (type & CL_DEVICE_TYPE_GPU) != 0 ? Schedule::Gpu : Schedule::Fpga;
}

Features::Features(const cl::Device& device, const Tuning& tuning)
    : doubles(hasExtension(device, "cl_khr_fp64") && tuning.value("device.doubles", 1) != 0),
      longAtomics(hasExtension(device, "cl_khr_int64_base_atomics") &&
                  tuning.value("device.long_atomics", 1) != 0),
      largestGroup(atMost(tuning, "device.largest_group",
                          std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                   device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().front()))),
      localBytes(atMost(tuning, "device.local_bytes", device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>())),
      argumentBytes(atMost(tuning, "device.argument_bytes", device.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>())) {
  if (hasExtension(device, "cl_nv_device_attribute_query"))
    nvidiaCapability = static_cast<int>(10 * device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>() +
                                        device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>());
}

Needs::Needs(std::string_view kernels)
    : doubles(placeAfter(kernels, "\n// Needs doubles: ")),
      longUpdates(placeAfter(kernels, "\n// Needs 64-bit updates: ")),
      longReductions(placeAfter(kernels, "\n// Needs 64-bit reductions: ")) {}

}  // namespace fal::rt
