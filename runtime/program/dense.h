// A program's matrices, vectors and batches, and the intrinsics on them. stdlib/dense/ implements this, and
// only programs that use it include it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/program/containers.h"

// This builds on the host's prelude.
#include "runtime/kernels/dense_index.h"

namespace fal::rt {

namespace dense {
class Away;
}

/// A fal_dense and its values. Host code and parallel loops find all of them on every rank, but between such
/// uses they may be *away*, wherever an intrinsic or a file left them.
class Dense : public Store {
 public:
  ~Dense() override;
  void fit(int64_t /*items*/) override { collect(); }
  size_t headBytes() const override { return sizeof(fal_dense); }
  void save(std::string& bytes) override;
  void restore(ByteReader& bytes) override;

  Context& context() const { return context_; }
  ScalarType type() const { return type_; }
  /// The shape, without fetching the values from a device.
  const fal_dense* head() const { return &head_; }
  long rows() const { return head_.rows; }
  long columns() const { return head_.columns; }
  fal_dense* host() { return collect(), here(); }
  char* values() { return FAL_VALUES(char, host()); }

  /// Brings back the values that are away. A collective, as is all that calls it.
  void collect() {
    if (away_) bringBack();
  }
  dense::Away* away() const { return away_.get(); }
  void setAway(std::unique_ptr<dense::Away> away);
  /// This rank's memory, without the values that are away.
  fal_dense* here() { return static_cast<fal_dense*>(onHost().data()); }
  /// Gives that memory back to the system. It is zero then.
  void release();

  void reset() { reshape(0, columnsWhenEmpty_); }
  /// Zeros of this shape. Throws Error if there is no room.
  void reshape(long rows, long columns);
  void copy(Dense& other);
  void swap(Dense& other) noexcept;
  /// Becomes the file that the command line gives for a parameter of `main`.
  void readArgument(int parameter);
  void read(const std::string& path);
  bool isVector() const { return columnsWhenEmpty_ == 1; }
  /// Of a batch.
  const std::vector<fal_member>& members() const { return members_; }
  /// Zeros of these shapes; it fills in their starts.
  void reshape(std::vector<fal_member> members);

 protected:
  Dense(Context& context, ScalarType type, long columnsWhenEmpty);

 private:
  void allocate(long rows, long columns, long values);
  void bringBack();

  Context& context_;
  ScalarType type_;
  long columnsWhenEmpty_;
  fal_dense head_{};
  std::vector<fal_member> members_;
  std::unique_ptr<dense::Away> away_;
};

struct Matrix final : Dense {
  Matrix(Context& context, ScalarType type) : Dense(context, type, 0) {}
};

struct Vector final : Dense {
  Vector(Context& context, ScalarType type) : Dense(context, type, 1) {}
};

struct Batch final : Dense {
  Batch(Context& context, ScalarType type) : Dense(context, type, 0) {}
};

/// docs/dense.md says what each does. Each fails at `site`, and all ranks call it together.
namespace dense {

/// The rows, or the columns, of a batch's members: one number for all, or one for each.
struct Extents {
  Extents(long number) : all(number) {}         // NOLINT(google-explicit-constructor): either will do
  Extents(Vector& numbers) : each(&numbers) {}  // NOLINT(google-explicit-constructor)

  long all = 0;
  Vector* each = nullptr;
};

void resize(const Site& site, Vector& vector, long size);
void resize(const Site& site, Matrix& matrix, long rows, long columns);
void resize(const Site& site, Batch& batch, long size, Extents rows, Extents columns);
void read(const Site& site, Dense& dense, const std::string& path);
void write(const Site& site, Dense& dense, const std::string& path);
void output(const Site& site, Dense& dense);

void gemm(const Site& site, Matrix& a, Matrix& b, Matrix& c, double alpha, double beta, bool transposeA,
          bool transposeB);
void gemv(const Site& site, Matrix& a, Vector& x, Vector& y, double alpha, double beta, bool transposeA);
void transpose(const Site& site, Matrix& a, Matrix& result);

void gemm(const Site& site, Batch& a, Batch& b, Batch& c, double alpha, double beta, bool transposeA,
          bool transposeB);
void tridiagonal(const Site& site, Batch& bands, Batch& x);

void solve(const Site& site, Matrix& factors, Vector& pivots, Dense& x);

// For lu.fal.
/// Goes on with LU from column `done[0]`, to the end or until a checkpoint is due. The matrix then holds L
/// and U so far and what remains to be factored, whatever the ranks, devices and blocks were.
void factorColumns(const Site& site, Matrix& a, Vector& pivots, Vector& done);
void checkSystem(const Site& site, const Matrix& a, const Dense& x);

// For factorise.fal. The first four vectors are the lists of dense_ratings.cl, for this rank's points alone,
// and each device's part of them. Side 0 is the users. The lists have what remains of each rating after the
// biases and the columns of `fitted`.
void listRatings(const Site& site, Vector& starts, Vector& others, Vector& values, Vector& shares,
                 Graph& ratings, Vector& bias, Matrix& fitted);
void fitRows(const Site& site, Vector& starts, Vector& others, Vector& values, Vector& shares,
             Matrix& factors, int side, bool implicit, double confidence, double fixed, double each,
             int steps);
void fitColumn(const Site& site, Vector& starts, Vector& others, Vector& values, Vector& shares,
               Matrix& factors, Matrix& state, int column, double fixed, double each, int sweeps);

}  // namespace dense
}  // namespace fal::rt
