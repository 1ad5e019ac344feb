#pragma once

#include <limits>

#include "solver/krylov/scale_kernels.hpp"
#include "solver/linalg/box_view.hpp"
#include "solver/linalg/region_view.hpp"
#include "solver/linalg/singularity.hpp"
#include "solver/linalg/weights.hpp"

// The kernels that begin and end a solve.
namespace graphsolve {

/// It is recorded only where constants may be in the null space.
struct DecideProjection {
  static constexpr const char* name = "is there a null space?";
  Singularity singularity;
  /// It may be null.
  const RegionState* regions;
  const Verdict* verdict;
  SolveState* state;

  GS_HD void operator()() const {
    const bool is_whole = singularity.holds();
    state->projects = verdict->usable != 0 && is_whole ? 1 : 0;
    state->projects_regions =
        verdict->usable != 0 && !is_whole && regions != nullptr && regions->all() > 0 ? 1 : 0;
    state->rhs_mean = 0;
    state->refines_rhs_mean = state->centres_x = 0;
  }
};

template <class S>
struct MeansAndSizes {
  S rhs, rhs_size, guess, guess_size;

  GS_HD void merge(const MeansAndSizes& other) {
    rhs.merge(other.rhs);
    rhs_size.merge(other.rhs_size);
    guess.merge(other.guess);
    guess_size.merge(other.guess_size);
  }
};

/// Measures the means of b and x in one pass, and finds whether either needs another.
struct MeasureStartingMeans {
  static constexpr const char* name = "means of b and x";
  static constexpr int batch = 4;
  using Accumulator = MeansAndSizes<Sum>;
  RuntimeWeights weights;
  BoxView<const double> b;
  View<const double> x;
  SolveState* state;

  struct Values {
    double b, x;
  };

  GS_HD Values read(const Cell& cell) const {
    const double weight = weights.at(cell);
    return {weight * b[cell.index], weight * x[cell.index]};
  }
  GS_HD void operator()(const Cell& /*cell*/, const Values& weighted, auto& sums) const {
    sums.rhs.add(weighted.b);
    sums.rhs_size.add(std::fabs(weighted.b));
    sums.guess.add(weighted.x);
    sums.guess_size.add(std::fabs(weighted.x));
  }
  GS_HD void finish(const auto& sums) const {
    constexpr double rounding = std::numeric_limits<double>::epsilon();
    state->rhs_mean = sums.rhs.value() / weights.blocks.total;
    state->solution_mean = sums.guess.value() / weights.blocks.total;
    state->refines_rhs_mean = std::fabs(sums.rhs.value()) > sums.rhs_size.value() / 2 ? 1 : 0;
    state->centres_x = std::fabs(sums.guess.value()) > rounding * sums.guess_size.value() ? 1 : 0;
  }
};

struct CheckResidual {
  static constexpr const char* name = "check the fresh residual";
  Monitor monitor;
  /// It is set in the first check only.
  const Verdict* verdict;
  /// The norm of the vector of ones, if b's mean may have been taken out; else zero.
  double norm_of_ones;
  /// It may be null.
  const RegionState* regions;
  const RowScales* scales;
  Imprecision imprecision;
  Outcome* outcome;
  bool has_row_weights;

  GS_HD FloorAllowance allowance(const SolveState& s) const {
    FloorAllowance found{imprecision.always, norm_of_ones != 0 ? std::fabs(s.rhs_mean) * norm_of_ones : 0};
    if (regions != nullptr && s.projects_regions != 0) found.removed = regions->removed_from_rhs;
    if (imprecision.of_null_space != nullptr && (s.projects != 0 || s.projects_regions != 0))
      found.imprecision = *imprecision.of_null_space;
    return found;
  }

  GS_HD void operator()() const {
    SolveState& s = *monitor.state;
    if (verdict != nullptr && verdict->usable == 0) {
      s = {};
      s.status = Status::bad_matrix;
      *outcome = {{s.status, 0, std::numeric_limits<double>::quiet_NaN()}, 0, 0, verdict->fault};
      return;
    }
    if (norm_of_ones == 0) s.projects = 0;
    if (regions == nullptr) s.projects_regions = 0;
    const FloorAllowance allowed = allowance(s);
    monitor.check(verdict != nullptr, allowed);
    if (s.unfinished != 0) return;
    const auto relative = [&](double norm) { return s.rhs_norm == 0 ? 0 : norm / s.rhs_norm; };
    const double removed = allowed.removed;
    outcome->sealed_regions = s.projects;
    outcome->least_balanced = nowhere;
    outcome->lacks_weights = 0;
    if (regions != nullptr && s.projects_regions != 0) {
      outcome->sealed_regions = regions->all();
      outcome->lacks_weights = regions->lacks_weights;
      outcome->least_balanced = regions->least_balanced;
      outcome->least_balanced_is_empty =
          regions->empty_rows > 0 && regions->least_balanced == regions->worst_empty_row ? 1 : 0;
    }
    outcome->result = {s.status, s.iterations, relative(s.residual_norm), relative(s.rounding_floor),
                       removed != 0 ? removed / std::hypot(removed, s.rhs_norm) : 0};
    outcome->history_length = std::min(s.iterations + 1, monitor.history.size);
    outcome->is_due_to_float32 = 0;
    outcome->imprecision = s.imprecision;
    if (s.deeper_aim == 0) outcome->possible_error = 0;
    s.judges_scales =
        is_success(s.status) && s.rhs_norm != 0 && (has_row_weights || may_mislead(scales)) ? 1 : 0;
  }
};

struct AdoptOutcome {
  static constexpr const char* name = "adopt a column's outcome";
  const Outcome* from;
  Outcome* to;

  GS_HD void operator()() const { *to = *from; }
};

struct ReplaceSolution {
  static constexpr const char* name = "restore the best x, if needed";
  const SolveState* state;
  BoxView<const double> saved;
  View<double> x;

  GS_HD void operator()(const Cell& cell) const {
    x[cell.index] = state->rhs_norm == 0 ? 0 : saved[cell.index];
  }
};

/// It also notes whether x is beyond the range of FP32, where it loses more than its last digits.
struct RoundSolution {
  static constexpr const char* name = "round x to FP32";
  static constexpr int batch = 4;
  using Accumulator = Maximum;
  View<double> x;
  SolveState* state;

  GS_HD double read(const Cell& cell) const { return x[cell.index]; }
  GS_HD void operator()(const Cell& cell, double value, Maximum& largest) const {
    x[cell.index] = static_cast<float>(value);
    largest.add(std::fabs(value));
  }
  GS_HD void finish(const Maximum& largest) const {
    const double size = largest.value();
    const bool fits =
        size == 0 || (size >= std::numeric_limits<float>::min() && size <= std::numeric_limits<float>::max());
    state->fits_float32 = fits ? 1 : 0;
  }
};

/// Makes the result that of the rounded x, whose residual has just been computed.
struct CheckRounded {
  static constexpr const char* name = "check the rounded x";
  Monitor monitor;
  Outcome* outcome;

  GS_HD void operator()() const {
    const SolveState& s = *monitor.state;
    if (s.rhs_norm == 0) return;
    SolveResult& result = outcome->result;
    result.relative_residual = s.fresh.residual / s.rhs_norm;
    result.rounding_floor = std::numeric_limits<float>::epsilon() * s.fresh.magnitude / s.rhs_norm;
    if (s.iterations < monitor.history.size) monitor.history.data[s.iterations] = result.relative_residual;
    if (!is_success(result.status) || s.fresh.residual <= monitor.tolerance(s)) return;
    result.status =
        s.fits_float32 != 0 && std::isfinite(s.fresh.residual) ? Status::rounding_limit : Status::not_finite;
    outcome->is_due_to_float32 = 1;
  }
};

}  // namespace graphsolve
