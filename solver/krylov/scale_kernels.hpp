#pragma once

#include "solver/krylov/stopping.hpp"
#include "solver/linalg/box_view.hpp"
#include "solver/linalg/region_view.hpp"
#include "solver/linalg/row_scales.hpp"
#include "solver/linalg/weights.hpp"

// A tolerance that is relative to b says little about x where the rows are far smaller than those that make up
// b. With the unit u = smallest row's scale · max|x|, a residual r may mean an error of max|r|/u of the largest
// value of x, so the tolerance is *amplified* by max|b|/u. No preconditioner comes into this, so it holds for
// those too that miss the error.
namespace graphsolve {

/// A contrast of 1000 stays below this amplification.
inline constexpr double harmless_amplification = 3000;

/// The amplification cannot exceed the range of the scales.
GS_HD bool may_mislead(const RowScales* scales) {
  return scales != nullptr && scales->largest > harmless_amplification * scales->smallest;
}

struct LargestOfSystem {
  Maximum b, x, r;

  GS_HD void merge(const LargestOfSystem& other) {
    b.merge(other.b);
    x.merge(other.x);
    r.merge(other.r);
  }
};

/// It runs after a solve has succeeded on rows that may mislead, and may take it up again.
struct JudgeScales {
  static constexpr const char* name = "do the rows' scales hide an error?";
  static constexpr int batch = 2;
  using Accumulator = LargestOfSystem;
  Monitor monitor;
  const RowScales* scales;
  RuntimeWeights weights;
  RegionView regions;
  BoxView<const double> b;
  View<const double> x, r;
  /// It is subtracted from b, unless it is null.
  const double* b_mean;
  Outcome* outcome;
  /// It counts the rows of all ranks.
  Count rows;
  /// See `Preconditioner::row_weights`. If they are given, the weighted residual stands for the error.
  const double* row_weights;

  struct Values {
    double root, b, x, r;
  };

  GS_HD Values read(const Cell& cell) const {
    const Index i = cell.index;
    return {row_weights != nullptr ? row_weights[i] : weights.root_at(cell),
            regions.balanced(i, b[i] - (b_mean != nullptr ? *b_mean : 0)), x[i], r[i]};
  }
  GS_HD void operator()(const Cell& /*cell*/, const Values& values, LargestOfSystem& largest) const {
    if (values.root == 0) return;
    largest.b.add(values.root * std::fabs(values.b));
    largest.x.add(std::fabs(values.x));
    // What is only the rounding of its own b, as in a penalty's row, is no error.
    const bool counts = std::fabs(values.r) > 64 * std::numeric_limits<double>::epsilon() * std::fabs(values.b);
    largest.r.add(counts ? values.root * std::fabs(values.r) : 0);
  }
  GS_HD void finish(const LargestOfSystem& largest) const {
    SolveState& s = *monitor.state;
    s.judges_scales = 0;
    // An x that is about to be replaced has been judged, or is at the floor like the one that replaces it.
    if (s.replace_x != 0 && s.deeper_aim != 0) return;
    const double amplification =
        row_weights != nullptr
            ? 1
            : std::min(scales->largest, largest.b.value() / largest.x.value()) / scales->smallest;
    const double error = amplification * (largest.r.value() / largest.b.value());
    const bool has_gained = s.deeper_aim == 0 || (s.may_go_deeper != 0 && error <= outcome->possible_error / 2);
    const bool misleads = row_weights != nullptr || amplification > tolerated_amplification();
    outcome->possible_error = misleads ? error : 0;
    // Errors also add up between rows, so the aim is only a little above rtol.
    const double wanted = 10 * monitor.criteria.rtol;
    if (!misleads || !has_gained || !(error > wanted) || s.status != Status::converged) return;
    const double aim =
        row_weights != nullptr ? s.residual_norm * (wanted / error / 4) : wanted * s.rhs_norm / amplification;
    monitor.go_deeper(std::max(aim, monitor.criteria.atol));
  }

  /// In a small system there are fewer rows for errors to add up over.
  GS_HD double tolerated_amplification() const {
    return harmless_amplification * std::clamp(30'000.0 / static_cast<double>(rows), 1.0, 10.0);
  }
};

}  // namespace graphsolve
