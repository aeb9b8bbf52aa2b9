// One intrinsic's use of one device: its kernels, its scratch memory, and the products that the others build
// on.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <vector>

#include "runtime/base/stats.h"
#include "runtime/device/device.h"
#include "runtime/kernels/dense_jobs.h"
#include "runtime/program/dense.h"
#include "stdlib/dense/engine/rounding.h"

namespace fal::rt::dense {

/// Spare values after each row of a copy, which keep its rows in different sets of the cache.
constexpr long rowPadding = 16;

/// A matrix in a device's buffer.
struct View {
  cl::Buffer buffer;
  dense_steps steps;

  View from(long i, long j) const {
    return {buffer, {steps.start + i * steps.row + j * steps.column, steps.row, steps.column}};
  }
  View transposed(bool really = true) const {
    return really ? View{buffer, {steps.start, steps.column, steps.row}} : *this;
  }
};

/// C = alpha A B + beta C, for an m by k matrix A and a k by n one B.
struct Product {
  long m, n, k;
  double alpha, beta;
};

/// A kernel's argument of the engine's element type.
struct Real {
  double value;
};

/// Each is built when it is first used.
enum class Family { Gemm, Batch, Lu, Tridiagonal, Ratings };
enum class Scratch { Tickets, Packed, Transposed, Partial, Tasks, Status, Strip, Gram };
/// The scratch memory that a device keeps from one intrinsic to the next.
using Workspace = std::map<Scratch, std::unique_ptr<DeviceArray>>;

/// The sizes that kernels are built for.
struct Geometry {
  /// On a CPU: the values in a vector register, the tile that stays in registers, and the block of the right
  /// factor that stays in the second cache.
  long lanes = 0, tileRows = 0, tileVectors = 0, depth = 0, blockValues = 0;
  /// On a GPU: a work-group has `side` by `side` work-items, each with `tile` by `tile` results.
  long side = 0, tile = 0, slab = 0;

  long tileColumns() const { return lanes * tileVectors; }
  /// How many columns a block of this depth has.
  long blockColumns(long blockDepth) const;
  long group() const { return side * side; }
  long square() const { return side * tile; }
};

/// Calls only queue their work. The arrays that it holds stay on the device until it goes.
class Engine {
 public:
  Engine(Device& device, Workspace& workspace, ScalarType type, Stats& stats);
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  Device& device() const { return device_; }
  bool gpu() const { return gpu_; }
  /// Whatever its schedule.
  bool onCpu() const;
  long workers() const { return workers_; }
  long valueBytes() const { return static_cast<long>(sizeOf(type_)); }
  size_t bytesOf(long rows, long columns) const { return rows * columns * valueBytes(); }
  /// A pivot is only rounding error if it is no more than this share of the terms that made it.
  double pivotTolerance() const;
  Geometry geometry(Family family) const;

  /// Whether arrays of these sizes fit on the device together.
  bool fits(const std::vector<size_t>& bytes) const;
  /// The message for arrays that do not.
  std::string shortage(const char* intrinsic, const std::vector<size_t>& bytes) const;
  /// Collects its values first, so all ranks must have done that if only some call this.
  const cl::Buffer& hold(Dense& dense);
  const cl::Buffer& hold(std::shared_ptr<DeviceArray> array);
  View view(Dense& dense) { return view(dense, hold(dense)); }
  /// Of a copy, which has a head too.
  View view(const Dense& dense, const cl::Buffer& copy) const;
  /// Zeros that last as long as the engine.
  cl::Buffer allocate(size_t bytes) { return hold(zeros(bytes)); }
  View allocate(long rows, long columns) { return {allocate(bytesOf(rows, columns)), {0, columns, 1}}; }
  std::shared_ptr<DeviceArray> zeros(size_t bytes) const;
  /// Memory with any contents, until the next call for the same `use`.
  cl::Buffer scratch(Scratch use, size_t bytes);
  template <class T>
  cl::Buffer upload(Scratch use, const std::vector<T>& values) {
    cl::Buffer buffer = scratch(use, values.size() * sizeof(T));
    queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(T), values.data());
    return buffer;
  }
  /// The same for a short list, without waiting for the queue.
  cl::Buffer table(std::vector<cl_int2> pairs) const;

  const cl::CommandQueue& queue() const { return aside_ ? device_.memory().transfers() : device_.queue(); }
  /// Gives what `enqueue` queues to the second queue, after an event if it is one, and gives the event of its
  /// end. Of kernels, only a GPU's may run aside.
  template <class Enqueue>
  cl::Event aside(const cl::Event& after, Enqueue enqueue) {
    aside_ = true;
    await(after);
    enqueue();
    cl::Event done = mark();
    aside_ = false;
    return done;
  }
  /// An event for all that the queue has been given so far.
  cl::Event mark() const;
  /// Makes the queue's further work wait for an event, if it is one.
  void await(const cl::Event& event) const;
  void finish() const;
  /// The same where an error can no longer be reported.
  void drain() const noexcept;

  /// Runs `tasks` tasks: a work-group for each on a GPU, else shared among the workers.
  template <class... Arguments>
  void launch(Family family, const char* name, long tasks, const Arguments&... arguments) {
    if (tasks <= 0) return;
    const Launch prepared = prepare(family, name);
    cl_uint place = 1;
    (set(*prepared.kernel, place, arguments), ...);
    start(prepared, tasks);
  }

  // products.cpp. The rows of a result are contiguous.
  void multiply(Product product, const View& a, const View& b, const View& c);
  /// The most scratch memory that `multiply` takes for a product of this size or less.
  size_t scratchBytes(long m, long n, long k) const;
  void copy(long m, long n, const View& source, const View& target) { add(m, n, 1, source, target, 0); }
  /// target = the sum of `slices` matrices of m by n, which follow each other in `source`, + beta target.
  void add(long m, long n, long slices, const View& source, const View& target, double beta);

 private:
  struct Launch {
    cl::Kernel* kernel;
    size_t group;
    bool fresh;
  };

  const cl::Buffer& hold(DeviceArray& array);
  Launch prepare(Family family, const char* name);
  void start(const Launch& launch, long tasks);
  template <class T>
  void set(cl::Kernel& kernel, cl_uint& place, const T& value) const {
    kernel.setArg(place++, value);
  }
  void set(cl::Kernel& kernel, cl_uint& place, const View& view) const;
  void set(cl::Kernel& kernel, cl_uint& place, Real real) const;

  void multiplyTransposed(const Product& product, const View& a, const View& b, const View& c);
  dense_product columnTasks(const Product& product) const;
  dense_product gpuTasks(const Product& product) const;
  dense_product cpuTasks(const Product& product, const View& a, const View& b) const;
  long slicesFor(const Product& product, long tasks, long leastDepth) const;

  Device& device_;
  Workspace& workspace_;
  ScalarType type_;
  Stats& stats_;
  bool gpu_;
  long workers_;
  bool aside_ = false;
  std::vector<std::shared_ptr<DeviceArray>> kept_;
  std::list<Residence> held_;
  std::map<Scratch, Residence> heldScratch_;
};

/// The first choice of each value that `falc tune` may change.
Geometry defaultGeometry(const Device& device, ScalarType type);
/// Multiplications and additions a second in products; `large` ones overflow the caches.
double measuredSpeed(Device& device, ScalarType type, bool large);
/// The name under which a tuned value is saved.
std::string tunedName(ScalarType type, const char* parameter);

}  // namespace fal::rt::dense
