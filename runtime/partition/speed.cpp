#include "runtime/partition/speed.h"

#include <algorithm>

#include "runtime/base/stopwatch.h"

namespace fal::rt {

double speedOf(Device& device) {
  constexpr cl_uint reads = 1U << 22U;
  constexpr int trials = 4;
  const cl::Device& handle = device.handle();
  // Without a compiler, as on an FPGA, there is only the nominal figure: a read for each unit and cycle.
  if (handle.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == 0)
    return 1e6 * std::max<cl_uint>(handle.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(), 1);

  cl_uint entries = reads;
  const size_t room = std::min(device.memory().limit() / 2, device.memory().largestBuffer() / 2);
  while (entries > 1 && entries * sizeof(cl_uint) > room) entries /= 2;
  DeviceArray table(device, entries * sizeof(cl_uint));
  std::fill_n(table.onHost(), table.size(), 1);

  const cl::Program program = device.compile(R"(
    __kernel void gather(__global uint* table, uint mask, uint reads) {
      uint sum = 0;
      for (uint i = get_global_id(0); i < reads; i += get_global_size(0)) sum += table[i * 2654435761u >> 7 & mask];
      if (sum == 1) table[0] = sum;
    })");
  cl::Kernel kernel(program, "gather");
  kernel.setArg(0, table.onDevice());
  kernel.setArg(1, entries - 1);
  kernel.setArg(2, reads);
  const bool cpu = classOf(handle) == Schedule::Cpu;
  double best = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const double start = wallSeconds();
    device.queue().enqueueNDRangeKernel(kernel, cl::NullRange, cpu ? device.workers() : reads / 8,
                                        cpu ? cl::NDRange(1) : cl::NullRange);
    device.queue().finish();
    best = std::max(best, reads / (wallSeconds() - start));
  }
  return best;
}

}  // namespace fal::rt
