#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/krylov/intake.hpp"
#include "solver/linalg/scaling.hpp"

// The kernels around a preconditioner's fused stage that make it exactly z = M⁻¹r, for r of any magnitude.
namespace graphsolve {

/// A factor, of which one part may live in device memory.
struct Gain {
  double fixed = 1;
  const double* varying = nullptr;

  GS_HD double value() const { return varying != nullptr ? fixed * *varying : fixed; }
};

/// These scalars live in device memory.
struct ApplyScalars {
  /// The power of two by which r was divided.
  double unit;
  double unused_rho;
};

/// A preconditioner's result, with the factors that it still lacks.
struct ScaledVector {
  /// One of the two is set.
  const double* doubles = nullptr;
  const float* floats = nullptr;
  Gain gain{};
  /// It may be null.
  const double* unit = nullptr;
  double factor = 1;

  GS_HD void begin() { factor = unit != nullptr ? gain.value() * *unit : gain.value(); }
  GS_HD double operator[](Index i) const { return factor * (doubles != nullptr ? doubles[i] : floats[i]); }
};

struct FindUnit {
  static constexpr const char* name = "largest of r";
  static constexpr int batch = 4;
  using Accumulator = Maximum;
  View<const double> r;
  double* unit;

  GS_HD double read(const Cell& cell) const { return std::fabs(r[cell.index]); }
  GS_HD void operator()(const Cell& /*cell*/, double size, Maximum& largest) const { largest.add(size); }
  GS_HD void finish(const Maximum& largest) const { *unit = power_of_two_near(largest.value()); }
};

template <class Intake>
struct FeedIntake {
  static constexpr const char* name = "take in r";
  Intake intake;
  View<const double> r;
  /// It may be null.
  const double* unit;
  double scale = 1;

  GS_HD void begin() { scale = unit != nullptr ? 1 / *unit : 1; }
  GS_HD void operator()(const Cell& cell) const { intake.take(cell, intake.read(cell), scale * r[cell.index]); }
};

struct StoreScaled {
  static constexpr const char* name = "store z";
  static constexpr int batch = 4;
  ScaledVector from;
  View<double> to;

  GS_HD void begin() { from.begin(); }
  GS_HD double read(const Cell& cell) const { return from[cell.index]; }
  GS_HD void operator()(const Cell& cell, double value) const { to[cell.index] = value; }
};

}  // namespace graphsolve
