// A product that does not fit on a device, in blocks that stream through it.
#include <functional>

#include "stdlib/dense/engine/transfers.h"
#include "stdlib/dense/intrinsics/gemm.h"

namespace fal::rt::dense {
namespace {

struct Patch {
  long top, left, rows, columns;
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
        lefts_(engine, engine.bytesOf(block_.m, block_.k)),
        rights_(engine, engine.bytesOf(block_.k, block_.n)),
        results_(engine, engine.bytesOf(block_.m, block_.n)) {}

  /// Queues the rows from `first` on.
  void run(const Factor& a, const Factor& b, Dense& c, long first) {
    std::function<void()> leaving;
    for (long i = 0; i < product_.m; i += block_.m) {
      for (long j = 0; j < product_.n; j += block_.n) {
        const Patch patch = {first + i, j, std::min(block_.m, product_.m - i),
                             std::min(block_.n, product_.n - j)};
        Turns::Turn& result = results_.next();
        const View view = {result.buffer, {0, patch.columns, 1}};
        const HostView onHost = hostView(c).from(patch.top, patch.left);
        if (product_.beta != 0)
          result.done =
              engine_.aside(result.done, [&] { transfer(engine_, patch.rows, patch.columns, onHost, view); });
        engine_.await(result.done);
        for (long l = 0; l == 0 || l < product_.k; l += block_.k) multiplyBlocks(a, b, patch, l, view);
        // The last block leaves only now, so that it has not held up this one's factors in the queue.
        if (leaving) leaving();
        leaving = [&, patch, view, onHost, turn = &result, made = engine_.mark()] {
          turn->done =
              engine_.aside(made, [&] { transfer(engine_, patch.rows, patch.columns, view, onHost); });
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
      const size_t left = engine.bytesOf(block.m, block.k);
      const size_t right = engine.bytesOf(block.k, block.n);
      const size_t result = engine.bytesOf(block.m, block.n);
      if (engine.fits(
              {left, left, right, right, result, result, engine.scratchBytes(block.m, block.n, block.k)}))
        return block;
      if (side <= 8) fail(site, "gemm needs at least 32 KiB of the device's memory");
    }
  }

  View fetch(const Factor& factor, const Patch& wanted, const Turns::Turn& turn) {
    const Patch patch =
        factor.transposed ? Patch{wanted.left, wanted.top, wanted.columns, wanted.rows} : wanted;
    const View view = {turn.buffer, {0, patch.columns, 1}};
    const HostView onHost = hostView(factor.dense).from(patch.top, patch.left);
    engine_.await(
        engine_.aside(turn.done, [&] { transfer(engine_, patch.rows, patch.columns, onHost, view); }));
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

}  // namespace

void multiplyInStream(const Site& site, Engine& engine, const Product& product, const Factor& a,
                      const Factor& b, Dense& c, long first) {
  for (Dense* const each : {&a.dense, &b.dense, &c}) each->collect();
  Stream(site, engine, product).run(a, b, c, first);
}

}  // namespace fal::rt::dense
