// The peers that Python cannot drive fairly. The suite builds this for the machine, as their users
// would.
#include <cblas.h>

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/Sparse>

extern "C" {

void dgtsv_(const int* n, const int* sides, double* below, double* diagonal, double* above, double* x,
            const int* stride, int* status);

/// `starts` has those of A, B and C for each product.
void gemmLoop(int count, const int* m, const int* n, const int* k, const long* starts, double* values) {
#pragma omp parallel for schedule(dynamic, 16)
  for (int i = 0; i < count; ++i)
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m[i], n[i], k[i], 1, values + starts[3 * i], k[i],
                values + starts[3 * i + 1], n[i], 0, values + starts[3 * i + 2], n[i]);
}

void gtsvLoop(int count, const int* n, const long* starts, double* bands, double* x) {
#pragma omp parallel for schedule(dynamic, 64)
  for (int i = 0; i < count; ++i) {
    const int sides = 1;
    int status = 0;
    double* first = bands + 3 * starts[i];
    dgtsv_(&n[i], &sides, first + 1, first + n[i], first + 2 * n[i], x + starts[i], &n[i], &status);
  }
}

/// Gives the iterations. With both triangles in rows, Eigen shares the product among threads.
int eigenCg(int n, const int* starts, const int* columns, const double* values, const double* b, double* x,
            double tolerance) {
  using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor>;
  const Eigen::Map<const Sparse> a(n, n, starts[n], starts, columns, values);
  Eigen::ConjugateGradient<Sparse, Eigen::Lower | Eigen::Upper> solver;
  solver.setTolerance(tolerance).compute(a);
  Eigen::Map<Eigen::VectorXd>(x, n) = solver.solve(Eigen::Map<const Eigen::VectorXd>(b, n));
  return static_cast<int>(solver.iterations()) + 1;
}
}
