#pragma once

#include <algorithm>
#include <cmath>

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// GMRES's least-squares problem, kept triangular by Givens rotations. It lives in device memory, and one
/// thread works on it.
struct Hessenberg {
  Index most_columns;
  double* cosines;
  double* sines;
  /// The right-hand side is rotated with the matrix. Its last entry is the residual's norm, up to sign.
  double* rhs;
  /// It holds the projections of w on the basis, and after `solve` the residual's coordinates in that.
  double* work;
  double* triangle;

  static Count size_for(Index columns) { return (Count{columns} + 1) * (columns + 8) / 2; }
  static Hessenberg in(double* storage, Index columns) {
    const Count stride = Count{columns} + 1;
    return {
        columns, storage, storage + stride, storage + 2 * stride, storage + 3 * stride, storage + 4 * stride};
  }

  GS_HD double* column(Index j) const { return triangle + Count{j} * (j + 1) / 2; }

  GS_HD void add_projections(Index j, bool keep_present) const {
    double* h = column(j);
    for (Index i = 0; i <= j; ++i) h[i] = keep_present ? h[i] + work[i] : work[i];
  }

  /// Rotates away the entry below the diagonal. It returns false if the column depends on the earlier ones.
  GS_HD bool close_column(Index j, double below) const {
    double* h = column(j);
    double largest = below;
    double carried = h[0];
    for (Index i = 0; i < j; ++i) {
      const double next = h[i + 1];
      h[i] = cosines[i] * carried + sines[i] * next;
      carried = cosines[i] * next - sines[i] * carried;
      largest = std::max(largest, std::fabs(h[i]));
    }
    const double unit = std::max(std::fabs(carried), below);
    if (!(unit > 1e-15 * largest)) return false;
    h[j] = unit * std::sqrt((carried / unit) * (carried / unit) + (below / unit) * (below / unit));
    cosines[j] = carried / h[j];
    sines[j] = below / h[j];
    rhs[j + 1] = -sines[j] * rhs[j];
    rhs[j] *= cosines[j];
    return true;
  }

  /// Leaves the solution in `rhs`.
  GS_HD void solve(Index columns) const {
    double carried = rhs[columns];
    for (Index j = columns - 1; j >= 0; --j) {
      work[j + 1] = cosines[j] * carried;
      carried *= -sines[j];
      const double* h = column(j);
      const double value = rhs[j] /= h[j];
      for (Index i = 0; i < j; ++i) rhs[i] = std::fma(-value, h[i], rhs[i]);
    }
    work[0] = carried;
  }
};

}  // namespace graphsolve
