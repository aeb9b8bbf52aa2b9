#include "runtime/device/device_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <sstream>

#include "runtime/base/error.h"
#include "runtime/device/features.h"

namespace fal::rt {
namespace {

std::vector<cl::Device> allDevices() {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    if (error.err() != CL_PLATFORM_NOT_FOUND_KHR) throw Error(describe(error));
  }
  std::vector<cl::Device> devices;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> found;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &found);
    devices.insert(devices.end(), found.begin(), found.end());
  }
  if (devices.empty())
    throw Error(
        "no OpenCL device found; install a driver, such as PoCL for the CPU (Debian: pocl-opencl-icd)");
  return devices;
}

std::string kindOf(const cl::Device& device) { return nameOf(classOf(device)); }

/// Greater is better. A device that cannot run the program comes last, and an FPGA needs a binary.
auto meritOf(const cl::Device& device, const Needs& needs) {
  const Features features(device, Tuning(device));
  const Schedule kind = classOf(device);
  const bool able = (features.doubles || needs.doubles.empty()) &&
                    (features.longAtomics || needs.longUpdates.empty() || kind != Schedule::Gpu);
  const bool discrete = kind == Schedule::Gpu && device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_FALSE;
  return std::tuple(able, kind == Schedule::Gpu, kind == Schedule::Cpu, discrete,
                    kind == Schedule::Gpu ? device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>() : 0);
}

std::vector<cl::Device> numbered(const std::vector<cl::Device>& devices, const std::string& list) {
  std::vector<cl::Device> chosen;
  std::istringstream items(list);
  for (std::string item; std::getline(items, item, ',');) {
    size_t number = 0;
    const auto [end, status] = std::from_chars(item.data(), item.data() + item.size(), number);
    if (status != std::errc() || end != item.data() + item.size())
      throw Error(fmt::format("--device takes cpu, gpu, fpga, all or numbers such as 0,2, not '{}'", list));
    if (number >= devices.size())
      throw Error(fmt::format("there is no device {}; `falc devices` lists devices 0 to {}", number,
                              devices.size() - 1));
    chosen.push_back(devices[number]);
  }
  return chosen;
}

}  // namespace

std::string describe(const cl::Error& error) {
  const cl_int code = error.err();
  if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES ||
      code == CL_OUT_OF_HOST_MEMORY)
    return "the OpenCL device ran out of memory";
  return fmt::format("the OpenCL driver failed in {} with status {}", error.what(), code);
}

std::vector<cl::Device> chooseDevices(const std::string& choice, int threads, std::string_view kernels) {
  // PoCL reads these when it starts. Its handler would hide a division by zero in the caller's own code.
  setenv("POCL_MAX_PTHREAD_COUNT", std::to_string(threads).c_str(), 0);
  setenv("POCL_SIGFPE_HANDLER", "0", 0);
  std::vector<cl::Device> devices = allDevices();
  if (choice == "all") return devices;
  if (!choice.empty() && choice != "cpu" && choice != "gpu" && choice != "fpga")
    return numbered(devices, choice);

  const auto unwanted = [&](const cl::Device& device) { return !choice.empty() && kindOf(device) != choice; };
  devices.erase(std::remove_if(devices.begin(), devices.end(), unwanted), devices.end());
  if (devices.empty())
    throw Error(fmt::format("there is no {} device; `falc devices` lists those there are", choice));
  const Needs needs(kernels);
  return {*std::max_element(devices.begin(), devices.end(), [&](const cl::Device& a, const cl::Device& b) {
    return meritOf(a, needs) < meritOf(b, needs);
  })};
}

std::string describeDevices() {
  try {
    std::string text;
    int number = 0;
    for (const cl::Device& device : allDevices()) {
      const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
      text += fmt::format("{}: {} {}, {} compute units, {} MiB ({})\n", number++, kindOf(device),
                          device.getInfo<CL_DEVICE_NAME>(), device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
                          device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() >> 20,
                          platform.getInfo<CL_PLATFORM_NAME>());
    }
    return text;
  } catch (const cl::Error& error) {
    throw Error(describe(error));
  }
}

}  // namespace fal::rt
