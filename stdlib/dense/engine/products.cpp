// Engine's products and copies: how each shape is cut into tasks.
#include "runtime/base/stopwatch.h"
#include "stdlib/dense/engine/engine.h"

namespace fal::rt::dense {
namespace {

/// The part of a transposed left factor that is turned round at a time.
constexpr long turnedRows = 2048;
constexpr long turnedDepth = 1024;
/// A product is cut along k only while the partial results are this few, and no more than a factor has
/// values.
constexpr long mostPartialValues = 1L << 20;

/// The size of the fewest equal parts of at most `most`, in multiples of `step`.
long evenPart(long whole, long most, long step) {
  return std::max(roundUp(ceiling(whole, std::max(ceiling(whole, most), 1L)), step), step);
}

long partialValues(long m, long n, long k) { return std::min(mostPartialValues, std::max(m, n) * k); }

}  // namespace

long Engine::slicesFor(const Product& product, long tasks, long leastDepth) const {
  const long wanted = (gpu_ ? 4 * workers_ : workers_) / tasks;
  const long room = partialValues(product.m, product.n, product.k) / (product.m * product.n);
  return aside_ ? 1 : std::max(std::min({wanted, product.k / leastDepth, room}), 1L);
}

dense_product Engine::columnTasks(const Product& product) const {
  dense_product job = {product.m, 1, product.k, 1, 1, 0, 0, 0, 0};
  if (!gpu_) job.rows = std::max((1L << 15) / product.k, 1L);
  job.slice = ceiling(job.k, slicesFor(product, ceiling(job.m, job.rows), 1L << 14));
  return job;
}

dense_product Engine::gpuTasks(const Product& product) const {
  const Geometry sizes = geometry(Family::Gemm);
  dense_product job = {product.m, product.n, product.k, sizes.square(), sizes.square(), 0, 0, 0, 0};
  const long squares = ceiling(job.m, job.rows) * ceiling(job.n, job.columns);
  job.slice = std::max(roundUp(ceiling(job.k, slicesFor(product, squares, 128)), sizes.slab), 1L);
  return job;
}

dense_product Engine::cpuTasks(const Product& product, const View& a, const View& b) const {
  const Geometry sizes = geometry(Family::Gemm);
  const auto [m, n, k, alpha, beta] = product;
  const long tileColumns = sizes.tileColumns();
  dense_product job = {m, n, k, 0, 0, 0, 0, 0, 0};
  // Packing pays once several strips of rows use a panel.
  job.packs = b.steps.column != 1 || m > 2 * sizes.tileRows ? 1 : 0;
  long depth = sizes.depth;
  // Narrow panels may be deeper, so that the rows of A stream. Rows of B that lie far apart are a stream
  // each.
  if (a.steps.column == 1)
    depth = std::clamp(sizes.blockValues / 2 / roundUp(n, tileColumns), depth, 8 * depth);
  // With few rows the time goes to packing, which is faster in long runs.
  if (m <= 64 && n > sizes.blockColumns(depth)) depth = std::max(depth / 4, 1L);
  if (job.packs == 0 && b.steps.row > 4 * tileColumns) depth = 8;
  job.depth = static_cast<int>(evenPart(k, depth, 1));

  const long crew = m * n * k < (1L << 18) ? 1 : workers_;
  long across = ceiling(n, sizes.blockColumns(job.depth));
  // Each task packs its own panels, so it should be tall; but its part of C should stay in the last cache.
  const long down =
      std::max({ceiling(m, 4096), crew > 1 ? std::min(ceiling(8 * crew, across), m / 512) : 1, 1L});
  const long slices = slicesFor(product, across * down, 4 * sizes.depth);
  long rows = ceiling(m, down);
  if (slices == 1 && across * down < 8 * crew && across * down % crew != 0) {
    if (n >= m)
      across = roundUp(across, crew);
    else
      rows = ceiling(m, roundUp(down, crew));
  }
  job.rows = roundUp(rows, sizes.tileRows);
  job.columns = roundUp(ceiling(n, across), tileColumns);
  job.slice = std::max(ceiling(k, slices), 1L);
  return job;
}

size_t Engine::scratchBytes(long m, long n, long k) const {
  long values = partialValues(m, n, k);
  if (!gpu_) {
    const Geometry sizes = geometry(Family::Gemm);
    const long block = std::max(sizes.blockValues, sizes.depth * sizes.tileColumns());
    values += workers_ * std::min(block, k * roundUp(n, sizes.tileColumns())) +
              std::min(m, turnedRows) * (std::min(k, turnedDepth) + rowPadding);
  }
  return values * valueBytes();
}

void Engine::multiply(Product product, const View& a, const View& b, const View& c) {
  if (product.m == 0 || product.n == 0) return;
  if (product.alpha == 0) product.k = 0;
  if (product.k == 0) product.alpha = 0;
  const auto [m, n, k, alpha, beta] = product;
  const bool byRows = n == 1 && k > 0 && a.steps.column == 1;
  // A column of products with the columns of a matrix is a row of them, and the other way round.
  if ((n == 1 && m > 1 && a.steps.column != 1 && c.steps.row == 1) ||
      (m == 1 && n > 1 && b.steps.row == 1 && k > 1))
    return multiply({n, m, k, alpha, beta}, b.transposed(), a.transposed(), c.transposed());
  if (!gpu_ && m > 1 && k > 1 && a.steps.column * valueBytes() > 1024)
    return multiplyTransposed(product, a, b, c);

  dense_product job = byRows ? columnTasks(product) : gpu_ ? gpuTasks(product) : cpuTasks(product, a, b);
  const long slices = std::max(ceiling(k, job.slice), 1L);
  const long tasks = ceiling(m, job.rows) * ceiling(n, job.columns) * slices;
  job.apart = m * n;
  const View result = slices == 1 ? c : View{scratch(Scratch::Partial, bytesOf(slices * m, n)), {0, n, 1}};
  const Real kept = {slices == 1 ? beta : 0};
  if (byRows) {
    launch(Family::Gemm, "multiply_column", tasks, job, a, b, result, Real{alpha}, kept);
  } else {
    const long room = job.packs != 0 ? std::min<long>(job.depth, k) * job.columns : 0;
    const cl::Buffer packed = gpu_ ? cl::Buffer() : scratch(Scratch::Packed, bytesOf(workers_, room));
    launch(Family::Gemm, "multiply", tasks, packed, room, job, a, b, result, Real{alpha}, kept);
  }
  if (slices > 1) add(m, n, slices, result, c, beta);
}

void Engine::multiplyTransposed(const Product& product, const View& a, const View& b, const View& c) {
  const long rows = evenPart(product.m, turnedRows, 1);
  const long depth = evenPart(product.k, turnedDepth, 1);
  const long stride = depth + rowPadding;
  const View turned = {scratch(Scratch::Transposed, bytesOf(rows, stride)), {0, stride, 1}};
  for (long i = 0; i < product.m; i += rows) {
    for (long l = 0; l < product.k; l += depth) {
      const Product part = {std::min(rows, product.m - i), product.n, std::min(depth, product.k - l),
                            product.alpha, l == 0 ? product.beta : 1};
      copy(part.m, part.k, a.from(i, l), turned);
      multiply(part, turned, b.from(l, 0), c.from(i, 0));
    }
  }
}

void Engine::add(long m, long n, long slices, const View& source, const View& target, double beta) {
  const cl_int rows = gpu_ ? 32 : 128;
  const cl_int columns = gpu_ || source.steps.column != 1 ? 32 : 512;
  launch(Family::Gemm, "copy", ceiling(m, rows) * ceiling(n, columns), m, n, rows, columns,
         static_cast<cl_int>(slices), m * n, source, target, Real{beta});
}

double measuredSpeed(Device& device, ScalarType type, bool large) {
  // Long enough that a device which shares its cores shows it.
  constexpr double trialSeconds = 0.1;
  Stats unused;
  Workspace workspace;
  Engine engine(device, workspace, type, unused);
  long n = !engine.onCpu()
               ? 2048
               : (large && !engine.gpu() ? 768 : 384) * std::lround(std::ceil(std::cbrt(engine.workers())));
  const auto bytes = [&] { return engine.bytesOf(n, n); };
  while (n > 8 && !engine.fits({bytes(), bytes(), engine.scratchBytes(n, n, n)})) n /= 2;
  const View factor = engine.allocate(n, n);
  const View result = engine.allocate(n, n);
  const auto multiply = [&](const View& target, const View& source) {
    engine.multiply({n, n, n, 1, 0}, source, source, target);
    engine.finish();
  };
  // This builds the kernel, and gives the factor pages of its own.
  multiply(factor, result);
  const double start = wallSeconds();
  double products = 0;
  for (; wallSeconds() < start + trialSeconds; ++products) multiply(result, factor);
  return 2 * products * std::pow(n, 3) / (wallSeconds() - start);
}

}  // namespace fal::rt::dense
