// gemm and its relatives. Each member makes a run of the result's rows: in place where all fits on its
// device, and otherwise in blocks that stream through it.
#include <functional>
#include <numeric>

#include "stdlib/dense/team.h"
#include "stdlib/dense/transfers.h"

namespace fal::rt::dense {
namespace {

struct Factor {
  Dense& dense;
  bool transposed;

  long rows() const { return transposed ? dense.columns() : dense.rows(); }
  long columns() const { return transposed ? dense.rows() : dense.columns(); }
  std::string shape() const { return dense.isVector() ? shapeOf(dense) : shapeOf(rows(), columns()); }
};

/// Two buffers that take turns, so that one fills or drains while kernels use the other.
class Turns {
 public:
  struct Turn {
    cl::Buffer buffer;
    /// Of its last use.
    cl::Event done;
  };

  Turns(Engine& engine, size_t bytes) : turns_{{engine.allocate(bytes), {}}, {engine.allocate(bytes), {}}} {}
  Turn& next() { return turns_[++count_ % 2]; }

 private:
  Turn turns_[2];
  size_t count_ = 0;
};

class Stream {
 public:
  Stream(const Site& site, Engine& engine, const Product& product)
      : engine_(engine),
        product_(product),
        block_(blockFor(site, engine, product)),
        lefts_(engine, block_.m * block_.k * engine.valueBytes()),
        rights_(engine, block_.k * block_.n * engine.valueBytes()),
        results_(engine, block_.m * block_.n * engine.valueBytes()) {}

  /// Queues the rows from `first` on.
  void run(const Factor& a, const Factor& b, Dense& c, long first) {
    std::function<void()> leaving;
    for (long i = 0; i < product_.m; i += block_.m) {
      for (long j = 0; j < product_.n; j += block_.n) {
        const Patch patch = {first + i, j, std::min(block_.m, product_.m - i),
                             std::min(block_.n, product_.n - j)};
        Turns::Turn& result = results_.next();
        const View view = {result.buffer, {0, patch.columns, 1}};
        if (product_.beta != 0) result.done = transfer([&] { upload(engine_, c, patch, view); }, result.done);
        engine_.await(result.done);
        for (long l = 0; l == 0 || l < product_.k; l += block_.k) multiplyBlocks(a, b, patch, l, view);
        // The last block leaves only now, so that it has not held up this one's factors in the queue.
        if (leaving) leaving();
        leaving = [&, patch, view, turn = &result, made = engine_.mark()] {
          turn->done = transfer([&] { download(engine_, view, c, patch); }, made);
        };
      }
    }
    leaving();
  }

 private:
  /// Blocks of C are as square as memory allows, since that decides how often A and B travel.
  static Product blockFor(const Site& site, const Engine& engine, const Product& product) {
    for (long side = std::min(std::max({product.m, product.n, product.k}), 8192L);; side = side * 7 / 8) {
      const Product block = {std::min(product.m, side), std::min(product.n, side),
                             std::clamp(product.k, 1L, std::max(side / 2, 1L)), 0, 0};
      const size_t left = block.m * block.k * engine.valueBytes();
      const size_t right = block.k * block.n * engine.valueBytes();
      const size_t result = block.m * block.n * engine.valueBytes();
      if (engine.fits(
              {left, left, right, right, result, result, engine.scratchBytes(block.m, block.n, block.k)}))
        return block;
      if (side <= 8) fail(site, "gemm needs at least 32 KiB of the device's memory");
    }
  }

  template <class Transfer>
  cl::Event transfer(Transfer enqueue, const cl::Event& after) {
    engine_.setAside(true);
    engine_.await(after);
    enqueue();
    cl::Event done = engine_.mark();
    engine_.setAside(false);
    return done;
  }

  View fetch(const Factor& factor, const Patch& wanted, const Turns::Turn& turn) {
    const Patch patch =
        factor.transposed ? Patch{wanted.left, wanted.top, wanted.columns, wanted.rows} : wanted;
    const View view = {turn.buffer, {0, patch.columns, 1}};
    engine_.await(transfer([&] { upload(engine_, factor.dense, patch, view); }, turn.done));
    return view.transposed(factor.transposed);
  }

  void multiplyBlocks(const Factor& a, const Factor& b, const Patch& patch, long l, const View& result) {
    const long depth = std::min(block_.k, product_.k - l);
    Turns::Turn& left = lefts_.next();
    Turns::Turn& right = rights_.next();
    const View first = fetch(a, {patch.top, l, patch.rows, depth}, left);
    const View second = fetch(b, {l, patch.left, depth, patch.columns}, right);
    engine_.multiply({patch.rows, patch.columns, depth, product_.alpha, l == 0 ? product_.beta : 1}, first,
                     second, result);
    left.done = right.done = engine_.mark();
  }

  Engine& engine_;
  Product product_;
  Product block_;
  Turns lefts_;
  Turns rights_;
  Turns results_;
};

void multiply(const Site& site, const char* name, const Factor& a, const Factor& b, Dense& c, double alpha,
              double beta) {
  refuseOverlap(site, name, c, a.dense);
  refuseOverlap(site, name, c, b.dense);
  if (a.columns() != b.rows())
    fail(site, fmt::format("{} cannot multiply {} by {}", name, a.shape(), b.shape()));
  const Product whole = {a.rows(), b.columns(), alpha == 0 ? 0 : a.columns(), alpha, beta};
  if (c.rows() == 0 && (c.isVector() || c.columns() == 0)) c.reshape(whole.m, whole.n);
  if (c.rows() != whole.m || c.columns() != whole.n)
    fail(site, fmt::format("{} of {} and {} does not give {}", name, a.shape(), b.shape(), shapeOf(c)));
  if (whole.m == 0 || whole.n == 0) return;

  Team team(site, c);
  const std::vector<double> speeds =
      team.speeds(2.0 * static_cast<double>(whole.m * whole.n) * static_cast<double>(whole.k));
  const auto firstRowOf = [&](int member) {
    const double share = std::accumulate(speeds.begin(), speeds.begin() + member, 0.0) /
                         std::accumulate(speeds.begin(), speeds.end(), 0.0);
    return std::lround(share * static_cast<double>(whole.m));
  };
  int member = team.firstMemberOf(team.transport().rank());
  for (Engine& engine : team.engines()) {
    const long first = firstRowOf(member);
    Product part = whole;
    part.m = firstRowOf(++member) - first;
    if (part.m == 0) continue;
    if (team.engines().size() == 1 && engine.fits({a.dense.usedBytes(), b.dense.usedBytes(), c.usedBytes(),
                                                   engine.scratchBytes(part.m, part.n, part.k)}))
      engine.multiply(part, engine.view(a.dense).transposed(a.transposed).from(first, 0),
                      engine.view(b.dense).transposed(b.transposed), engine.view(c).from(first, 0));
    else
      Stream(site, engine, part).run(a, b, c, first);
  }
  std::vector<long> cuts;
  for (int rank = 0; rank <= team.transport().size(); ++rank)
    cuts.push_back(firstRowOf(team.firstMemberOf(rank)) * whole.n);
  team.gather(c, cuts);
}

}  // namespace

void gemm(const Site& site, Matrix& a, Matrix& b, Matrix& c, double alpha, double beta, bool transposeA,
          bool transposeB) {
  multiply(site, "gemm", {a, transposeA}, {b, transposeB}, c, alpha, beta);
}

void gemv(const Site& site, Matrix& a, Vector& x, Vector& y, double alpha, double beta, bool transposeA) {
  multiply(site, "gemv", {a, transposeA}, {x, false}, y, alpha, beta);
}

void transpose(const Site& site, Matrix& a, Matrix& result) {
  refuseOverlap(site, "transpose", result, a);
  if (result.rows() == 0 && result.columns() == 0) result.reshape(a.columns(), a.rows());
  if (result.rows() != a.columns() || result.columns() != a.rows())
    fail(site, fmt::format("the transpose of {} is not {}", shapeOf(a), shapeOf(result)));
  Team team(site, a);
  team.requireRoom("transpose", {a.usedBytes(), result.usedBytes()});
  Engine& engine = team.engine();
  engine.copy(result.rows(), result.columns(), engine.view(a).transposed(), engine.view(result));
  team.finish();
}

}  // namespace fal::rt::dense
