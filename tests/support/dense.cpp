#include "tests/support/dense.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

namespace graphsolve::testing {

SparseMatrix to_sparse(const Dense& a) {
  std::vector<MatrixEntry> entries;
  for (Index i = 0; i < std::ssize(a); ++i) {
    for (Index j = 0; j < std::ssize(a[i]); ++j) {
      if (a[i][j] != 0) entries.push_back({i, j, a[i][j]});
    }
  }
  return matrix_from_entries(std::ssize(a), std::ssize(a.front()), entries);
}

Dense to_dense(const SparseMatrix& a) {
  Dense dense(a.rows, Vector(a.column_count));
  for (Count i = 0; i < a.rows; ++i) {
    for (Count n = a.offsets[i]; n < a.offsets[i + 1]; ++n) dense[i][a.columns[n]] += a.values[n];
  }
  return dense;
}

Vector solve_dense(Dense a, Vector b) {
  const std::size_t n = b.size();
  for (std::size_t k = 0; k < n; ++k) {
    std::size_t pivot = k;
    for (std::size_t i = k; i < n; ++i) pivot = std::fabs(a[i][k]) > std::fabs(a[pivot][k]) ? i : pivot;
    std::swap(a[k], a[pivot]);
    std::swap(b[k], b[pivot]);
    for (std::size_t i = 0; i < n; ++i) {
      if (i == k || a[i][k] == 0) continue;
      const double factor = a[i][k] / a[k][k];
      for (std::size_t j = k; j < n; ++j) a[i][j] -= factor * a[k][j];
      b[i] -= factor * b[k];
    }
  }
  for (std::size_t k = 0; k < n; ++k) b[k] /= a[k][k];
  return b;
}

double relative_residual(const SparseMatrix& a, const Vector& b, const Vector& x) {
  long double rr = 0;
  long double bb = 0;
  for (Count i = 0; i < a.rows; ++i) {
    long double r = b[i];
    bb += r * r;
    for (Count n = a.offsets[i]; n < a.offsets[i + 1]; ++n)
      r -= static_cast<long double>(a.values[n]) * x[a.columns[n]];
    rr += r * r;
  }
  return rr == 0 ? 0 : static_cast<double>(std::sqrt(rr / bb));
}

double max_difference(const Vector& a, const Vector& b) {
  double largest = a.size() == b.size() ? 0 : std::numeric_limits<double>::quiet_NaN();
  for (std::size_t i = 0; i < a.size() && !std::isnan(largest); ++i) {
    const double difference = std::fabs(a[i] - b[i]);
    if (!(difference <= largest)) largest = difference;
  }
  return largest;
}

Vector without_mean(Vector v) {
  const auto mean =
      static_cast<double>(std::accumulate(v.begin(), v.end(), 0.0L) / static_cast<long double>(v.size()));
  for (double& value : v) value -= mean;
  return v;
}

Vector random_vector(Count size, unsigned seed) {
  std::mt19937_64 engine(seed);
  Vector v(size);
  for (double& value : v) value = static_cast<double>(engine() >> 11U) * 0x1p-53 - 0.5;
  return v;
}

bool is_symmetric(const SparseMatrix& a) {
  const CsrView<double> view = a.view();
  for (Index i = 0; i < a.rows; ++i) {
    for (Index n = a.offsets[i]; n < a.offsets[i + 1]; ++n) {
      const Index j = a.columns[n];
      const double scale = std::sqrt(std::fabs(view.at(i, i) * view.at(j, j)));
      if (std::fabs(a.values[n] - view.at(j, i)) > 1e-10 * std::max(scale, std::fabs(a.values[n])))
        return false;
    }
  }
  return true;
}

}  // namespace graphsolve::testing
