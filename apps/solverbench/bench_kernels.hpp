#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "graphs/core/view.hpp"
#include "solver/operators/grid/grid.hpp"

namespace graphsolve::bench {

/// Draws uniformly from [−0.5, 0.5), by the SplitMix64 hash of the index.
struct FillRandom {
  static constexpr const char* name = "random values";
  View<double> x;

  GS_HD void operator()(const Cell& cell) const {
    std::uint64_t bits = (static_cast<std::uint64_t>(cell.index) + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    x[cell.index] = static_cast<double>((bits ^ (bits >> 31U)) >> 11U) * 0x1p-53 - 0.5;
  }
};

/// Runs over the modes of a periodic box, and includes the factor that cuFFT leaves out.
struct InvertEigenvalues {
  static constexpr const char* name = "inverse eigenvalues";
  static constexpr int dimensions = 3;
  Grid grid;
  View<double> factors;

  GS_HD void operator()(const Cell& mode) const {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double root =
          2 * std::sin(std::numbers::pi * mode.at[axis] / static_cast<double>(grid.cells[axis]));
      sum += root * root / (grid.spacing(axis) * grid.spacing(axis));
    }
    factors[mode.index] = sum != 0 ? 1 / (sum * static_cast<double>(grid.cells.cells())) : 0;
  }
};

struct ScaleAmplitudes {
  static constexpr const char* name = "scale the amplitudes";
  static constexpr int batch = 4;
  View<const double> factors;
  /// Real and imaginary parts take turns.
  View<double> amplitudes;

  GS_HD double read(const Cell& cell) const { return amplitudes[cell.index] * factors[cell.index / 2]; }
  GS_HD void operator()(const Cell& cell, double value) const { amplitudes[cell.index] = value; }
};

/// The scalars of the library baseline's CG.
struct BaselineScalars {
  double rho, next_rho, curvature, alpha, minus_alpha, beta, one;

  GS_HD void update_alpha() {
    alpha = rho / curvature;
    minus_alpha = -alpha;
  }
  GS_HD void update_beta() {
    beta = next_rho / rho;
    rho = next_rho;
  }
};

struct UpdateBaselineScalar {
  static constexpr const char* name = "α or β";
  BaselineScalars* scalars;
  bool alpha;

  GS_HD void operator()() const {
    if (alpha) {
      scalars->update_alpha();
    } else {
      scalars->update_beta();
    }
  }
};

}  // namespace graphsolve::bench
