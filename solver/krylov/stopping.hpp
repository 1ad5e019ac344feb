#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "graphs/core/executor.hpp"
#include "graphsolve/result.hpp"
#include "solver/linalg/csr_view.hpp"
#include "solver/linalg/scaling.hpp"
#include "solver/linalg/verdict.hpp"
#include "solver/operators/residual.hpp"

// A solve is a series of runs. A run iterates on a recurrence for the residual; then a freshly computed
// residual decides whether the solve is over or another run starts from it. Only that check says `converged`.
namespace graphsolve {

/// The options' stopping rule, as kernels take it.
struct StoppingCriteria {
  double rtol{};
  double atol{};
  Count max_iterations{};
  /// Below 1, the first run aims this far under the starting residual, even if that meets the tolerance.
  double first_reduction = 1;
  /// A run stagnates if so many iterations do not halve the residual. Zero waits for ever.
  Count patience = 0;

  bool operator==(const StoppingCriteria&) const = default;
};

/// All that the host learns from a solve. It lives in device memory, and is copied back in one piece.
struct Outcome {
  SolveResult result;
  Count history_length = 0;
  /// The status is due to rounding x to FP32.
  Flag is_due_to_float32 = 0;
  /// The fault of the last solve that ended with `bad_matrix`.
  Fault fault;
  Count sealed_regions = 0;
  /// A cell of the region from whose b the most was taken out, if regions are projected one by one.
  Count least_balanced = nowhere;
  Flag least_balanced_is_empty = 0;
  /// See RegionState.
  Flag lacks_weights = 0;
  /// It is the operator's own imprecision if that set the rounding floor, and otherwise zero.
  double imprecision = 0;
  /// Unless it is zero, the rows' scales let x be off by this share of its largest value; see
  /// scale_kernels.hpp.
  double possible_error = 0;
};

/// The convergence state. It lives in device memory.
struct SolveState {
  Flag unfinished;
  Flag iterating;
  /// x is the best so far, and the next run saves it.
  Flag is_best;
  /// x must be replaced: by zero if b is zero, else by the saved one.
  Flag replace_x;
  /// Constants are in the null space, and means are taken out.
  Flag projects;
  /// b is mostly its mean, so a second pass must take out the first one's rounding error.
  Flag refines_rhs_mean;
  /// x may have a mean beyond rounding, even if the runs add none.
  Flag centres_x;
  /// Means are taken out of sealed regions, one by one.
  Flag projects_regions;
  /// Rounding x sets it if the largest value is a normal float, or zero.
  Flag fits_float32;
  /// The solve has succeeded, but the rows' scales must be judged before it may end.
  Flag judges_scales;
  /// The last run beyond the tolerance met its target.
  Flag may_go_deeper;
  /// While a run is on, and after it has met its target, this is `converged`.
  Status status;
  Count iterations;
  Count runs;
  Count iteration_limit;
  /// Unless it is zero, the tolerance has been met, and runs go on towards this norm.
  double deeper_aim;

  ResidualNorms fresh;
  double rhs_mean;
  double solution_mean;
  double rhs_norm;
  /// It belongs to the caller's x if an extrapolated guess has replaced that, and is otherwise zero.
  double given_residual_norm;
  /// These two belong to the x that is returned.
  double residual_norm;
  double rounding_floor;
  /// See Outcome.
  double imprecision;
  double best_residual_norm;
  double best_rounding_floor;

  /// A run works on scale·r, where this power of two makes the norm about 1.
  double scale;
  /// The scaled norm at which the run ends.
  double target;
  /// The scaled norm when it last halved, and the iteration.
  double milestone;
  Count milestone_iteration;
};

/// What raises the rounding floor above ε·‖|A||x|‖.
struct FloorAllowance {
  /// See Imprecision.
  double imprecision = 0;
  /// The norm of what was taken out of b, whose rounding error stays.
  double removed = 0;
};

/// The stopping rule, as functions for kernels to call from one thread.
struct Monitor {
  SolveState* state;
  StoppingCriteria criteria;
  /// Relative residuals; entry k belongs to iteration k.
  View<double> history;
  RunControl* control;
  /// Whether every iteration lowers the error in some norm, even when the residual rises.
  bool error_decreases;
  /// A run is one step with an exact inverse, and counts as one iteration.
  bool runs_are_exact = false;

  /// Ends an iteration, given the recurrence's scaled ‖r‖².
  GS_HD void count_iteration(double squared_norm) const {
    constexpr double divergence = 1e12;
    SolveState& s = *state;
    // All loads come before the first store, so that they travel together.
    const Count iterations = s.iterations + 1;
    const Count limit = s.iteration_limit;
    const Count waited = iterations - s.milestone_iteration;
    const double target = s.target;
    const double milestone = s.milestone;
    const double scaled_rhs_norm = s.scale * s.rhs_norm;
    const bool stop_requested = control->stop != 0;
    const double norm = std::sqrt(squared_norm);
    const double relative = norm / scaled_rhs_norm;
    s.iterations = control->progress.steps = iterations;
    control->progress.measure = relative;
    if (iterations < history.size) history.data[iterations] = relative;

    if (!std::isfinite(norm)) {
      end_run(Status::not_finite);
    } else if (norm <= target) {
      end_run(Status::converged);
    } else if (norm > divergence) {
      end_run(Status::diverged);
    } else if (iterations >= limit) {
      end_run(Status::max_iterations);
    } else if (stop_requested) {
      end_run(Status::interrupted);
    } else if (norm <= milestone / 2) {
      s.milestone = norm;
      s.milestone_iteration = iterations;
    } else if (waited == criteria.patience) {
      end_run(Status::stagnated);
    }
  }

  GS_HD void end_run(Status reason) const {
    state->status = reason;
    state->iterating = 0;
  }

  /// Judges the fresh residual, and either ends the solve or sets up the next run.
  GS_HD void check(bool first, const FloorAllowance& allowance) const {
    SolveState s = *state;
    if (first) reset(s);
    if (runs_are_exact) s.iterations = s.runs;
    s.residual_norm = s.fresh.residual;
    s.rounding_floor = std::numeric_limits<double>::epsilon() * s.fresh.magnitude;
    if (s.rhs_norm == 0) {
      s.residual_norm = 0;
      s.replace_x = 1;
    }
    const double relative = s.rhs_norm == 0 ? 0 : s.residual_norm / s.rhs_norm;
    if (s.iterations < history.size) history.data[s.iterations] = relative;

    if (s.deeper_aim != 0) {
      end_deeper_run(s);
    } else if (!is_over(s, allowance)) {
      plan_run(s);
    } else {
      s.unfinished = 0;
      if (s.status != Status::converged) keep_best(s);
    }
    if (s.unfinished == 0) s.given_residual_norm = s.centres_x = 0;
    *state = s;
  }

  /// After `converged`, it sets up one more run, towards a norm below the tolerance, if that can be of use. The
  /// status will be `converged` again, unless a stop is requested.
  GS_HD void go_deeper(double aim) const {
    SolveState s = *state;
    // The tolerance was met in a reasonable time, and what is still wrong must not take for ever.
    if (s.deeper_aim == 0) s.iteration_limit = std::min(s.iteration_limit, 4 * s.iterations + 200);
    if (s.residual_norm <= criteria.atol || s.iterations >= s.iteration_limit) return;
    s.deeper_aim = std::max(aim, std::numeric_limits<double>::min());
    s.best_residual_norm = infinity;
    plan_run(s);
    *state = s;
  }

  GS_HD double tolerance(const SolveState& s) const {
    return std::max(criteria.rtol * s.rhs_norm, criteria.atol);
  }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  GS_HD void reset(SolveState& s) const {
    s.iteration_limit = criteria.max_iterations;
    s.deeper_aim = s.imprecision = 0;
    s.iterating = s.is_best = s.replace_x = 0;
    s.iterations = s.runs = 0;
    s.status = Status::converged;
    s.rhs_norm = s.fresh.rhs;
    s.best_residual_norm = s.best_rounding_floor = infinity;
  }

  GS_HD bool owes_first_run(const SolveState& s) const {
    return s.runs == 0 && criteria.first_reduction < 1 && criteria.max_iterations > 0 && s.rhs_norm != 0 &&
           s.residual_norm > std::max(first_target(s), 4 * s.rounding_floor);
  }

  /// What a better guess has gained counts towards the first reduction.
  GS_HD double first_target(const SolveState& s) const {
    return std::max(criteria.atol, criteria.first_reduction * std::max(s.residual_norm, s.given_residual_norm));
  }

  /// If the solve is over, this also sets its final status.
  GS_HD bool is_over(SolveState& s, const FloorAllowance& allowance) const {
    const auto end_with = [&](Status status) {
      s.status = status;
      return true;
    };
    if (!std::isfinite(s.residual_norm) || !std::isfinite(s.rhs_norm)) return end_with(Status::not_finite);
    if (s.residual_norm <= tolerance(s) && !owes_first_run(s)) return end_with(Status::converged);
    if (s.status == Status::max_iterations || s.status == Status::interrupted) return true;

    // A later run aims at least four times lower. If the true residual does not follow, rounding is in the
    // way; and at the floor a method's own failures are rounding too.
    const bool method_failed = s.status != Status::converged;
    const bool stalled = s.runs > (runs_are_exact ? 0 : 1) && s.residual_norm > s.best_residual_norm / 2;
    const double best = std::min(s.residual_norm, s.best_residual_norm);
    const bool nearly_solved = best < 1e-5 * s.rhs_norm;
    if (method_failed)
      return nearly_solved && best <= s.rounding_floor ? end_with(Status::rounding_limit) : true;
    if (stalled)
      return end_with(nearly_solved && is_at_floor(s, best, allowance) ? Status::rounding_limit
                                                                       : Status::stagnated);
    if (s.iterations >= criteria.max_iterations) return end_with(Status::max_iterations);
    return control->stop != 0 && end_with(Status::interrupted);
  }

  GS_HD static bool is_at_floor(SolveState& s, double norm, const FloorAllowance& allowance) {
    // The floor is an estimate, and long rows round more often.
    constexpr double slack = 16;
    if (norm <= slack * (s.rounding_floor + std::numeric_limits<double>::epsilon() * allowance.removed))
      return true;
    if (norm > slack * allowance.imprecision * s.fresh.magnitude) return false;
    s.imprecision = allowance.imprecision;
    s.rounding_floor = s.best_rounding_floor = norm;
    return true;
  }

  /// The new x stays if it meets the tolerance, even with a larger residual: that may be the large rows'
  /// rounding.
  GS_HD void end_deeper_run(SolveState& s) const {
    const bool meets_tolerance = s.residual_norm <= tolerance(s);
    s.may_go_deeper = s.status == Status::converged ? 1 : 0;
    s.unfinished = 0;
    if (s.status != Status::interrupted) s.status = Status::converged;
    if (!meets_tolerance) restore_best(s);
  }

  GS_HD void plan_run(SolveState& s) const {
    // Beyond this reduction the recurrence says nothing about the true residual. The means of sealed regions
    // are taken out only between runs, so there it ends before their rounding errors come to light.
    const double deepest_reduction = s.projects_regions != 0 ? 0x1p-40 : 0x1p-48;
    const double wanted = s.runs > 0 ? tolerance(s) : std::min(tolerance(s), first_target(s));
    double target = s.deeper_aim != 0 ? s.deeper_aim : std::max(wanted, s.rounding_floor / 16);
    if (s.runs > 0) target = std::min(target, s.residual_norm / 4);
    target = std::max(target, deepest_reduction * s.residual_norm);

    s.scale = 1 / power_of_two_near(s.residual_norm);
    s.target = s.scale * target;
    s.milestone = s.scale * s.residual_norm;
    s.milestone_iteration = s.iterations;
    s.is_best = s.residual_norm < s.best_residual_norm ? 1 : 0;
    if (s.is_best != 0) {
      s.best_residual_norm = s.residual_norm;
      s.best_rounding_floor = s.rounding_floor;
    }
    if (s.runs > 0) s.centres_x = s.projects;
    s.unfinished = s.iterating = 1;
    ++s.runs;
    control->progress = {s.iterations, s.residual_norm / s.rhs_norm, target / s.rhs_norm};
  }

  GS_HD void keep_best(SolveState& s) const {
    const bool cut_short = s.status == Status::max_iterations || s.status == Status::interrupted;
    if (s.runs == 0 || (cut_short && error_decreases) || s.residual_norm <= s.best_residual_norm) return;
    restore_best(s);
  }

  GS_HD static void restore_best(SolveState& s) {
    s.replace_x = 1;
    s.residual_norm = s.best_residual_norm;
    s.rounding_floor = s.best_rounding_floor;
  }
};

}  // namespace graphsolve
