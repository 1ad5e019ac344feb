#pragma once

#include "solver/krylov/hessenberg.hpp"
#include "solver/krylov/intake.hpp"
#include "solver/krylov/stopping.hpp"
#include "solver/linalg/weights.hpp"

namespace graphsolve {

/// The state between two restarts. It lives in device memory.
struct GmresCycle {
  /// The basis is still growing.
  Flag extending = 0;
  /// It counts the finished columns. As a flag it says that x has an update coming.
  Flag columns = 0;
  /// The norm of w, which becomes the next basis vector.
  double norm = 0;
  /// The norm of the residual that the cycle started from.
  double starting_norm = 0;

  GS_HD double normaliser() const { return norm != 0 ? 1 / norm : 0; }
};

/// Vectors one after another.
struct Basis {
  double* values;
  Count length;

  GS_HD double& at(Index vector, const Cell& cell) const { return values[vector * length + cell.index]; }
};

inline constexpr Index projections_per_pass = 16;

struct GmresKernel {
  View<double> x, r, w;
  /// M⁻¹ times the newest basis vector.
  View<double> y;
  /// The orthonormal basis, and M⁻¹ times it.
  Basis v, z;
  Hessenberg hessenberg;
  GmresCycle* cycle;
  /// For each pass of projections, whether the growing basis has reached it.
  Flag* passes;
  RuntimeWeights weights;
  Monitor monitor;
  GmresCycle now{};

  GS_HD void begin() { now = *cycle; }

  GS_HD void move_to(const GmresCycle& next) const {
    *cycle = next;
    const Index last_pass = std::min(next.columns, hessenberg.most_columns - 1) / projections_per_pass;
    for (Index pass = next.extending != 0 ? last_pass : 0; pass <= last_pass; ++pass)
      passes[pass] = next.extending;
  }

  /// Ends the run too, and drops the unfinished column.
  GS_HD void end_cycle(Status reason) const {
    monitor.end_run(reason);
    move_to({0, cycle->columns, cycle->norm, cycle->starting_norm});
  }
};

struct StartCycle : GmresKernel {
  static constexpr const char* name = "w = r, ‖w‖";
  using Accumulator = Sum;

  GS_HD void operator()(const Cell& cell, auto& squares) const {
    const double value = w[cell.index] = r[cell.index];
    squares.add_product(weights.at(cell) * value, value);
  }
  GS_HD void finish(const auto& squares) const {
    const double norm = hessenberg.rhs[0] = std::sqrt(squares.value());
    move_to({1, 0, norm, norm});
  }
};

/// The preconditioner needs its input in one fixed array, which is r until the cycle ends.
template <class Intake>
struct ExtendBasis : GmresKernel {
  static constexpr const char* name = "vⱼ = w / ‖w‖";
  Intake intake;

  GS_HD void operator()(const Cell& cell) const {
    const double value = v.at(now.columns, cell) = r[cell.index] = w[cell.index] * now.normaliser();
    intake.take(cell, intake.read(cell), value);
  }
};

template <class S>
struct Projections {
  std::array<S, projections_per_pass> sums;

  GS_HD void merge(const Projections& other) {
    GS_UNROLL
    for (Index n = 0; n < projections_per_pass; ++n) sums[n].merge(other.sums[n]);
  }
};

/// Projects w on the basis vectors from `first` on, as many as one pass can sum.
struct Project : GmresKernel {
  static constexpr const char* name = "h = Vᵀw";
  using Accumulator = Projections<Sum>;
  Index first;

  struct Values {
    double weighted;
    std::array<double, projections_per_pass> basis;
  };

  GS_HD Values read(const Cell& cell) const {
    Values values{weights.at(cell) * w[cell.index], {}};
    GS_UNROLL
    for (Index n = 0; n < projections_per_pass; ++n) {
      if (first + n <= now.columns) values.basis[n] = v.at(first + n, cell);
    }
    return values;
  }
  template <class S>
  GS_HD void operator()(const Cell& /*cell*/, const Values& values, Projections<S>& found) const {
    constexpr Index together = 4;
    GS_UNROLL
    for (Index n = 0; n < projections_per_pass; n += together) {
      if (first + n <= now.columns)
        S::template add_products<together>(&found.sums[n], values.weighted, &values.basis[n]);
    }
  }
  GS_HD void finish(const auto& found) const {
    GS_UNROLL
    for (Index n = 0; n < projections_per_pass; ++n) {
      if (first + n <= now.columns) hessenberg.work[first + n] = found.sums[n].value();
    }
  }
};

struct Orthogonalise : GmresKernel {
  static constexpr const char* name = "w −= Vh, ‖w‖, rotations, stop test";
  using Accumulator = Norm<Sum>;
  bool is_second_pass;

  GS_HD void operator()(const Cell& cell, auto& norm) const {
    double value = w[cell.index];
    for (Index n = 0; n <= now.columns; ++n) value = std::fma(-hessenberg.work[n], v.at(n, cell), value);
    w[cell.index] = value;
    norm.add(weights.root_at(cell) * value);
    if (!is_second_pass) z.at(now.columns, cell) = y[cell.index];
  }
  GS_HD void finish(const auto& norm) const {
    hessenberg.add_projections(now.columns, is_second_pass);
    if (!is_second_pass) return;
    if (!std::isfinite(norm.value()) || !hessenberg.close_column(now.columns, norm.value())) {
      end_cycle(std::isfinite(norm.value()) ? Status::breakdown : Status::not_finite);
      return;
    }
    const Index columns = now.columns + 1;
    const double residual = std::fabs(hessenberg.rhs[columns]);
    monitor.count_iteration(residual * residual);
    const bool goes_on = monitor.state->iterating != 0 && columns < hessenberg.most_columns;
    move_to({goes_on ? 1 : 0, columns, norm.value(), now.starting_norm});
  }
};

struct SolveLeastSquares : GmresKernel {
  static constexpr const char* name = "solve the least-squares problem";

  GS_HD void operator()() const { hessenberg.solve(cycle->columns); }
};

struct EndCycle : GmresKernel {
  static constexpr const char* name = "x += Zy, r";
  using Accumulator = Sum;

  GS_HD void operator()(const Cell& cell, auto& squares) const {
    double step = 0;
    double residual = hessenberg.work[now.columns] * (w[cell.index] * now.normaliser());
    for (Index n = 0; n < now.columns; ++n) {
      step = std::fma(hessenberg.rhs[n], z.at(n, cell), step);
      residual = std::fma(hessenberg.work[n], v.at(n, cell), residual);
    }
    x[cell.index] += step / monitor.state->scale;
    r[cell.index] = residual;
    squares.add_product(weights.at(cell) * residual, residual);
  }
  /// A cycle that gained nothing would only be repeated.
  GS_HD void finish(const auto& squares) const {
    if (monitor.state->iterating != 0 && std::sqrt(squares.value()) > (1 - 1e-6) * now.starting_norm)
      monitor.end_run(Status::stagnated);
  }
};

}  // namespace graphsolve
