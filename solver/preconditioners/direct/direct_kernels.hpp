#pragma once

#include "solver/krylov/apply_kernels.hpp"
#include "solver/linalg/hash.hpp"
#include "solver/linalg/scaling.hpp"
#include "solver/linalg/singularity.hpp"
#include "solver/preconditioners/direct/scaled_matrix.hpp"

namespace graphsolve {

struct NoteRows {
  static constexpr const char* name = "note each entry's row";
  PatternView a;
  Index* rows;

  GS_HD void operator()(const Cell& row) const {
    for (Index n = a.begin(row.index); n < a.end(row.index); ++n) rows[n] = row.index;
  }
};

/// Gives each row, or each column, the factor that makes its entries' sum or geometric mean 1.
struct BalanceLines {
  static constexpr const char* name = "balance rows or columns";
  int lanes;
  const Index* offsets;
  /// Rows need none, because their entries follow each other.
  const Index* positions;
  /// The line that crosses this one at each position.
  const Index* crossing;
  const double* values;
  const double* crossing_factors;
  bool is_geometric;
  double* factors;

  struct Sums {
    double terms = 0, count = 0;

    GS_HD void merge(const Sums& other) {
      terms += other.terms;
      count += other.count;
    }
  };

  template <class Group>
  GS_HD void operator()(Index line, const Group& group) const {
    const Sums sums = group.merge([&](int lane) { return sum(line, lane); });
    if (!group.leads() || sums.count == 0) return;
    const double factor = is_geometric ? std::exp2(-sums.terms / sums.count) : 1 / sums.terms;
    factors[line] = std::clamp(factor, 0x1p-1000, 0x1p1000);
  }

  GS_HD Sums sum(Index line, int lane) const {
    Sums sums;
    for (Index n = offsets[line] + lane; n < offsets[line + 1]; n += lanes) {
      const Index position = positions != nullptr ? positions[n] : n;
      const double size = std::fabs(values[position]) * crossing_factors[crossing[position]];
      if (size > 0 && std::isfinite(size)) sums.merge({is_geometric ? rough_log2(size) : size, 1});
    }
    return sums;
  }
};

struct RoundToPowersOfTwo {
  static constexpr const char* name = "round to powers of two";
  double* factors;

  GS_HD void operator()(const Cell& cell) const {
    factors[cell.index] = power_of_two_near(factors[cell.index]);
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

struct Normalise {
  static constexpr const char* name = "divide by the largest value";
  const Maximum* largest;
  const double* from;
  double* to;

  GS_HD void operator()(const Cell& cell) const { to[cell.index] = from[cell.index] / largest->value(); }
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
  /// The mean of z is taken out if constants are in the null space.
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
