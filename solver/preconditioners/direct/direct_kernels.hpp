#pragma once

#include "graphs/core/atomics.hpp"
#include "solver/krylov/apply_kernels.hpp"
#include "solver/linalg/hash.hpp"
#include "solver/linalg/singularity.hpp"
#include "solver/preconditioners/direct/scaled_matrix.hpp"

namespace graphsolve {

/// The largest entry of each row, and then of each column.
struct FindLargestEntries {
  static constexpr const char* name = "largest of each row and column";
  int lanes;
  ScaledMatrix matrix;
  double* largest;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    for_each_entry(matrix.a, row, group, [&](Index n) {
      const double size = std::fabs(matrix.entry(row, n));
      raise_shared(largest[row], size);
      raise_shared(largest[matrix.a.rows + matrix.a.columns[n]], size);
    });
  }
};

/// One step of Ruiz's scaling, in powers of two. It clears `largest` for the next.
struct Equilibrate {
  static constexpr const char* name = "equilibrate";
  double* largest;
  double* factors;

  GS_HD void operator()(const Cell& cell) const {
    const double size = largest[cell.index];
    if (size > 0 && std::isfinite(size))
      factors[cell.index] = std::ldexp(factors[cell.index], -std::ilogb(size) / 2);
    largest[cell.index] = 0;
  }
};

struct FillIrregular {
  static constexpr const char* name = "fill with irregular values";
  double* values;

  GS_HD void operator()(const Cell& cell) const { values[cell.index] = 2 * irregular(cell.index) - 1; }
};

struct MeasureGrowth : StoresTotal<Maximum> {
  static constexpr const char* name = "largest of the inverse's answer";
  const double* values;

  GS_HD void operator()(const Cell& cell, Maximum& largest) const {
    largest.add(std::fabs(values[cell.index]));
  }
};

struct ScaleVector {
  static constexpr const char* name = "scale r";
  const double* factors;
  const double* from;
  double* to;

  GS_HD void operator()(const Cell& cell) const { to[cell.index] = factors[cell.index] * from[cell.index]; }
};

struct UnscaleSolution : ScaleVector {
  static constexpr const char* name = "scale z, r·z";
  using Accumulator = Sum;
  const double* r;
  double* rho;

  GS_HD void operator()(const Cell& cell, auto& sum) const {
    ScaleVector::operator()(cell);
    sum.add_product(r[cell.index], to[cell.index]);
  }
  GS_HD void finish(const auto& sum) const { *rho = sum.value(); }
};

struct AddCorrection {
  static constexpr const char* name = "x += z";
  ScaledVector z;
  Singularity singularity;
  /// Of z. It is taken out if constants are in the null space.
  const double* mean;
  double* x;
  double* former_x;

  GS_HD void begin() { z.begin(); }
  GS_HD void operator()(const Cell& cell) const {
    const double former = former_x[cell.index] = x[cell.index];
    x[cell.index] = former + (z[cell.index] - (singularity.holds() ? *mean : 0));
  }
};

}  // namespace graphsolve
