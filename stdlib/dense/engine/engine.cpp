#include "stdlib/dense/engine/engine.h"

#include <fmt/format.h>

#include <cfloat>
#include <numeric>

#include "runtime/base/stopwatch.h"
#include "stdlib/dense/engine/programs.h"

namespace fal::rt::dense {
namespace {

const char* nameOf(ScalarType type) { return type == ScalarType::Float ? "float" : "double"; }

/// A device knows the programs that it has built by the addresses of their sources.
const char* sourceOf(Family family) {
#define DENSE_SOURCE(tiles, name) "#include \"dense_common.cl\"\n" tiles "#include \"dense_" name ".cl\"\n"
#define DENSE_TILES "#include \"dense_tiles.cl\"\n"
  static constexpr const char* sources[] = {
      DENSE_SOURCE(DENSE_TILES, "gemm"), DENSE_SOURCE(DENSE_TILES, "batch"), DENSE_SOURCE(DENSE_TILES, "lu"),
      DENSE_SOURCE("", "tridiagonal"), DENSE_SOURCE("", "ratings")};
  return sources[static_cast<int>(family)];
}

/// With the slack of each, and of the few small arrays of a launch.
size_t footprintOf(const std::vector<size_t>& bytes) {
  return std::accumulate(bytes.begin(), bytes.end(), (bytes.size() + 5) * Memory::slack);
}

size_t largestOf(const std::vector<size_t>& bytes) {
  return *std::max_element(bytes.begin(), bytes.end()) + Memory::slack;
}

}  // namespace

std::string tunedName(ScalarType type, const char* parameter) {
  return fmt::format("dense.{}.{}", nameOf(type), parameter);
}

Geometry defaultGeometry(const Device& device, ScalarType type) {
  const auto bytes = static_cast<long>(sizeOf(type));
  const long registerBytes =
      std::clamp(4L * device.handle().getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(), 16L, 64L);
  // Machines with vectors of 64 bytes have 32 registers, and the others at least 16.
  const bool wide = registerBytes == 64;
  Geometry geometry;
  geometry.lanes = registerBytes / bytes;
  geometry.tileRows = wide ? 8 : 6;
  geometry.tileVectors = wide ? 3 : 2;
  geometry.depth = 2048 / bytes;
  geometry.blockValues = ((wide ? 512L : 256L) << 10) / bytes;
  geometry.side = 16;
  geometry.tile = 32 / bytes;
  geometry.slab = 2 * bytes;
  return geometry;
}

long Geometry::blockColumns(long blockDepth) const {
  return std::clamp(blockValues / std::max(blockDepth, 1L) / tileColumns(), 1L, 64L) * tileColumns();
}

Engine::Engine(Device& device, Workspace& workspace, ScalarType type, Stats& stats)
    : device_(device),
      workspace_(workspace),
      type_(type),
      stats_(stats),
      gpu_(device.schedule() == Schedule::Gpu),
      workers_(device.schedule() == Schedule::Fpga ? 1
               : gpu_ ? static_cast<long>(device.handle().getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>())
                      : device.workers()) {}

void Engine::drain() const noexcept {
  clFlush(device_.memory().transfers()());
  clFinish(device_.queue()());
  clFinish(device_.memory().transfers()());
}

Engine::~Engine() { drain(); }

bool Engine::onCpu() const { return classOf(device_.handle()) == Schedule::Cpu; }

double Engine::pivotTolerance() const { return 4 * (type_ == ScalarType::Float ? FLT_EPSILON : DBL_EPSILON); }

Geometry Engine::geometry(Family family) const {
  Geometry geometry = defaultGeometry(device_, type_);
  if (device_.schedule() == Schedule::Fpga) {
    geometry.lanes = fpgaLanes;
    geometry.tileRows = fpgaTileRows;
    geometry.tileVectors = fpgaTileVectors;
    return geometry;
  }
  const auto tune = [&](const char* name, long& value) {
    value = std::max<long>(device_.tuning().value(tunedName(type_, name), value), 1);
  };
  tune("lanes", geometry.lanes);
  tune("tile_rows", geometry.tileRows);
  tune("tile_vectors", geometry.tileVectors);
  tune("depth", geometry.depth);
  tune("block_values", geometry.blockValues);
  if (family == Family::Gemm) {
    tune("side", geometry.side);
    tune("tile", geometry.tile);
    tune("slab", geometry.slab);
  } else {
    geometry.side = family == Family::Lu ? 16 : 8;
    geometry.tile = 4;
    geometry.slab = 8;
  }
  while (geometry.side > 1 && geometry.group() > static_cast<long>(device_.features().largestGroup))
    geometry.side /= 2;
  return geometry;
}

bool Engine::fits(const std::vector<size_t>& bytes) const {
  return footprintOf(bytes) <= device_.memory().limit() &&
         largestOf(bytes) <= device_.memory().largestBuffer();
}

std::string Engine::shortage(const char* intrinsic, const std::vector<size_t>& bytes) const {
  const DeviceMemory& memory = device_.memory();
  if (footprintOf(bytes) > memory.limit())
    return fmt::format("{} needs {} bytes of a device's memory, but {} are available", intrinsic,
                       footprintOf(bytes), memory.limit());
  return fmt::format("{} needs a buffer of {} bytes, but the device's largest has {}", intrinsic,
                     largestOf(bytes), memory.largestBuffer());
}

const cl::Buffer& Engine::hold(DeviceArray& array) {
  held_.emplace_back(std::vector{&array});
  return array.onDevice();
}

const cl::Buffer& Engine::hold(Dense& dense) {
  dense.collect();
  return hold(dense.onDevice(device_));
}

const cl::Buffer& Engine::hold(std::shared_ptr<DeviceArray> array) {
  return hold(*kept_.emplace_back(std::move(array)));
}

View Engine::view(const Dense& dense, const cl::Buffer& copy) const {
  return {copy, {static_cast<long>(sizeof(fal_dense)) / valueBytes(), dense.columns(), 1}};
}

std::shared_ptr<DeviceArray> Engine::zeros(size_t bytes) const {
  auto array = std::make_shared<DeviceArray>(device_, bytes);
  array->assumeZero();
  return array;
}

cl::Buffer Engine::table(std::vector<cl_int2> pairs) const {
  // OpenCL has no empty buffers.
  pairs.emplace_back();
  return {device_.context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, pairs.size() * sizeof(cl_int2),
          pairs.data()};
}

cl::Buffer Engine::scratch(Scratch use, size_t bytes) {
  std::unique_ptr<DeviceArray>& array = workspace_[use];
  // What an earlier intrinsic left must not crowd this one out.
  const bool crowds = array && heldScratch_.count(use) == 0 && array->size() > bytes &&
                      array->size() - bytes > device_.memory().limit() / 1024;
  if (!array || array->size() < bytes || crowds) {
    finish();
    heldScratch_.erase(use);
    array = std::make_unique<DeviceArray>(device_, bytes);
  }
  heldScratch_.try_emplace(use, std::vector{array.get()});
  return array->onDevice();
}

cl::Event Engine::mark() const {
  cl::Event event;
  queue().enqueueMarkerWithWaitList(nullptr, &event);
  queue().flush();
  return event;
}

void Engine::await(const cl::Event& event) const {
  const std::vector events = {event};
  if (event.get() != nullptr) queue().enqueueBarrierWithWaitList(&events);
}

void Engine::finish() const {
  device_.memory().transfers().flush();
  device_.queue().finish();
  device_.memory().transfers().finish();
}

Engine::Launch Engine::prepare(Family family, const char* name) {
  const cl::Buffer tickets = scratch(Scratch::Tickets, sizeof(cl_uint));
  const Geometry sizes = geometry(family);
  Launch launch = {nullptr, gpu_ ? static_cast<size_t>(sizes.group()) : 1, false};
  const Stopwatch stopwatch(stats_.buildSeconds);
  if (device_.schedule() == Schedule::Fpga) {
    const KernelLibrary library = fpgaLibrary(nameOf(type_));
    launch.kernel = &device_.kernel(fpgaSource, library.options,
                                    fmt::format("dense_{}_{}", name, nameOf(type_)), launch.fresh);
  } else {
    const std::string options =
        gpu_ ? fmt::format("-DREAL={} -DGROUP={} -DSIDE={} -DTILE={} -DSLAB={}", nameOf(type_), sizes.group(),
                           sizes.side, sizes.tile, sizes.slab)
             : cpuOptions(nameOf(type_), sizes.lanes, sizes.tileRows, sizes.tileVectors);
    launch.kernel = &device_.kernel(sourceOf(family), options, name, launch.fresh);
  }
  launch.kernel->setArg(0, tickets);
  return launch;
}

// PoCL 3.1 aborts if a kernel starts with more work-groups than ever before while another launch of it is
// under way, on any device. So a CPU's first launch is its largest, and its imitation of a GPU runs one at a
// time.
void Engine::start(const Launch& launch, long tasks) {
  const size_t groups = gpu_ ? tasks : std::min(tasks, workers_);
  if (launch.fresh && !gpu_) {
    // A CPU's driver finishes compiling at the first launch. Without tickets, a worker ends at once.
    finish();
    const Stopwatch stopwatch(stats_.buildSeconds);
    launch.kernel->setArg(0, cl::Buffer());
    queue().enqueueNDRangeKernel(*launch.kernel, cl::NullRange, workers_, 1);
    queue().finish();
    launch.kernel->setArg(0, scratch(Scratch::Tickets, sizeof(cl_uint)));
  }
  queue().enqueueNDRangeKernel(*launch.kernel, cl::NullRange, groups * launch.group, launch.group);
  if (gpu_ && onCpu()) finish();
  ++stats_.launches;
}

void Engine::set(cl::Kernel& kernel, cl_uint& place, const View& view) const {
  kernel.setArg(place++, view.buffer);
  kernel.setArg(place++, view.steps);
}

void Engine::set(cl::Kernel& kernel, cl_uint& place, Real real) const {
  if (type_ == ScalarType::Float)
    kernel.setArg(place++, static_cast<float>(real.value));
  else
    kernel.setArg(place++, real.value);
}

}  // namespace fal::rt::dense
