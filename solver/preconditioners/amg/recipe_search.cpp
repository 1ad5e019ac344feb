#include "solver/preconditioners/amg/recipe_search.hpp"

#include <fmt/format.h>

#include <numbers>

#include "solver/linalg/scaling.hpp"
#include "solver/linalg/traits_kernels.hpp"
#include "solver/linalg/vector_kernels.hpp"
#include "solver/preconditioners/amg/hints.hpp"
#include "solver/preconditioners/amg/lanczos_kernels.hpp"
#include "solver/preconditioners/amg/mode_kernels.hpp"
#include "solver/preconditioners/amg/rigid_body.hpp"
#include "solver/preconditioners/amg/shared_rows.hpp"
#include "solver/preconditioners/multigrid/coarsening.hpp"

namespace graphsolve {
namespace {

/// CG takes about 10/√λ iterations, where λ is the lowest eigenvalue. Above this nothing is worth trying.
constexpr double good_enough = 0.2;
/// The first count tells a good hierarchy from a poor one, and the second tells two poor ones apart.
constexpr int steps_to_judge = 4;
constexpr int steps_to_compare = 20;

/// Two sweeps damp the eigenvalues that coarse levels miss; a wider or a narrower interval costs up to an
/// iteration. More are the polynomial of the fourth kind, which needs no such interval.
std::vector<double> chebyshev_weights(int sweeps) {
  if (sweeps == 2) {
    const std::vector<double> weights = RoughWaves{.lowest = 0.15, .highest = 1}.sweep_weights(2);
    return {weights[1], weights[0]};
  }
  std::vector<double> roots;
  for (int n = sweeps; n > 0; --n)
    roots.push_back(
        RoughWaves{.lowest = 0, .highest = 1}.root_at(std::cos(2 * std::numbers::pi * n / (2 * sweeps + 1))));
  return weights_with_roots(roots);
}

constexpr const char* of_anisotropy =
    "its strong direction does not follow the mesh, so aggregates are narrow and interpolation wide";

void widen_prolongator(Recipe& recipe) {
  recipe.transfer.grouping_share = 0.6;
  recipe.transfer.steps = 3;
  recipe.transfer.damping = 1.9;
}

}  // namespace

RecipeSearch::RecipeSearch(const CsrOperator& a, const MatrixTraits& traits, const AmgOptions& options,
                           Cycle cycle)
    : a_(a),
      traits_(traits),
      options_(options),
      cycle_(std::move(cycle)),
      recipe_{.symmetric = traits.symmetric_among_free_rows,
              .has_fixed_columns = !traits.symmetric && traits.symmetric_among_free_rows,
              .near_null = near_null_from_hints(a, options)} {
  recipe_.transfer.is_classical = options.coarsening == AmgCoarsening::classical;
}

void RecipeSearch::follow_options() { build(); }

void RecipeSearch::adapt() {
  if (traits_.has_zero_diagonal() || traits_.diagonal_has_both_signs != 0) {
    build();
  } else if (recipe_.symmetric) {
    adapt_to_symmetric();
  } else {
    adapt_to_flow();
  }
}

void RecipeSearch::adapt_to_symmetric() {
  signs_ = signs_of(a_);
  const bool is_usual =
      !signs_.has_overdrawn_rows && !signs_.has_mixed_rows && recipe_.near_null.is_one_constant();
  if (is_usual || recipe_.transfer.is_classical) {
    build();
    return;
  }
  const Index block = recipe_.near_null.has_values ? 1 : elastic_block_of(a_, UnknownOrder::by_node);
  if (block > 1 && is_quick_as_scalar()) return;
  if (block > 1 && (options_.block_size == 1 || options_.block_size == block)) take_as_elasticity(block);
  const bool is_plainly_oblique = signs_.is_oblique && recipe_.near_null.is_one_constant();
  if (is_plainly_oblique) {
    widen_prolongator(recipe_);
    findings_.emplace_back(of_anisotropy);
  }
  build();
  if (!is_plainly_oblique && !is_quick()) seek_remedies();
}

bool RecipeSearch::is_quick_as_scalar() {
  // No scalar stencil on flat cells is longer.
  constexpr Count longest_stencil = 27;
  if (options_.block_size != 1 || on_all_ranks(a_.share(), a_.nonzeros()) > longest_stencil * traits_.rows)
    return false;
  build();
  return is_quick();
}

void RecipeSearch::seek_remedies() {
  const Lanczos trial = probe(steps_to_compare);
  lowest_ = trial.lowest_nonzero();
  iterations_ = trial.expected_iterations();
  // No hierarchy would make an indefinite matrix quick.
  if (lowest_ < 0 || lowest_ >= good_enough) return;
  if (recipe_.near_null.is_one_constant()) {
    if (signs_.has_mixed_rows && signs_.is_mostly_balanced) try_wider_prolongator();
    if (lowest_ < good_enough && (signs_.has_overdrawn_rows || !signs_.is_mostly_balanced)) find_mode();
  }
  choose_sweeps();
}

void RecipeSearch::adapt_to_flow() {
  if (recipe_.near_null.is_one_constant() && options_.coarsening != AmgCoarsening::aggregation) {
    const FlowCharacter flow = flow_of(a_);
    recipe_.upwinds = flow.is_central;
    if (flow.is_central)
      findings_.emplace_back("its flow is differenced centrally, so the levels are those of an upwinded copy");
    if ((flow.dominates || flow.is_central) && options_.coarsening == AmgCoarsening::automatic) {
      recipe_.transfer.is_classical = true;
      findings_.emplace_back("flow outweighs diffusion, so coarsening is classical");
    }
  }
  build();
}

void RecipeSearch::take_as_elasticity(Index block) {
  const Buffer<double> positions =
      a_.share() == nullptr ? recover_positions(a_, block, signs_.sign) : Buffer<double>();
  const bool turns = positions.size() != 0;
  recipe_.near_null =
      turns ? rigid_body_modes(a_.executor(), block, positions.view()) : NearNullSpace{block, block};
  findings_.push_back(fmt::format("it has {} unknowns a node, as in elasticity, so the levels keep {}", block,
                                  turns ? "the rigid-body modes, which its entries give" : "translations"));
}

void RecipeSearch::find_mode() {
  constexpr int most_improvements = 3;
  const double before = lowest_;
  // Relaxation alone may gain little, but it is where the improvements start from.
  const bool has_started = try_change(0.25, [&](Recipe& recipe) {
    recipe.near_null = as_mode(relaxed_mode());
    recipe.transfer.ignores_signs =
        signs_.has_mixed_rows && couplings_disagree(a_, recipe.near_null.values.data());
  });
  if (!has_started) return;
  for (int n = 0; n < most_improvements && lowest_ < good_enough; ++n) {
    const Lanczos solve = probe(steps_to_compare, 1, Lanczos::Basis::kept);
    if (solve.lowest_eigenvalue() < 0 ||
        !try_change(1.15, [&](Recipe& recipe) { recipe.near_null = as_mode(solve.solution()); }))
      break;
  }
  if (lowest_ < 1.15 * before) {
    try_change(0, [](Recipe& recipe) {
      recipe.near_null = {};
      recipe.transfer.ignores_signs = false;
    });
    return;
  }
  findings_.emplace_back("its slow mode is not the constant, so the levels keep the one that was found");
  if (lowest_ < good_enough && signs_.has_mixed_rows && !recipe_.transfer.ignores_signs &&
      recipe_.transfer.steps == 1)
    try_wider_prolongator();
}

void RecipeSearch::try_wider_prolongator() {
  if (try_change(1.5, widen_prolongator)) findings_.emplace_back(of_anisotropy);
}

void RecipeSearch::choose_sweeps() {
  if (options_.sweeps != 0 || iterations_ < 50) return;
  const bool is_locking = iterations_ > 85 && recipe_.near_null.block > 1;
  if (is_locking) try_change(1, [](Recipe& recipe) { recipe.transfer.steps = 2; });
  const int moderate = iterations_ > 58 ? 6 : 4;
  recipe_.smoothing = smoothing_with(iterations_ > 85 ? most_sweeps : moderate);
  cycle_.set_smoothing(recipe_.smoothing);
  findings_.push_back(fmt::format("two sweeps were slow in a trial, so it takes {}", recipe_.smoothing.sweeps));
}

bool RecipeSearch::try_change(double least_gain, const std::function<void(Recipe&)>& change) {
  Recipe former = std::move(recipe_);
  recipe_ = {former.symmetric, former.has_fixed_columns, former.upwinds,
             former.near_null.borrowed(a_.executor()), former.transfer};
  change(recipe_);
  build();
  const Lanczos trial = probe(steps_to_compare);
  const double lowest = trial.lowest_nonzero();
  if (lowest < least_gain * lowest_) {
    recipe_ = std::move(former);
    build();
    return false;
  }
  if (recipe_.near_null.values.data() == former.near_null.values.data())
    recipe_.near_null = std::move(former.near_null);
  lowest_ = lowest;
  iterations_ = trial.expected_iterations();
  return true;
}

void RecipeSearch::build() {
  recipe_.smoothing = smoothing_with(options_.sweeps != 0 ? options_.sweeps : 2);
  cycle_.build(recipe_);
}

Smoothing RecipeSearch::smoothing_with(int sweeps) const {
  const bool is_classical = recipe_.transfer.is_classical;
  // Smoothed aggregates have too much energy, so their correction falls short.
  Smoothing smoothing{.sweeps = sweeps, .boost = recipe_.symmetric && !is_classical ? 1.1 : 1};
  if (options_.smoother == AmgSmoother::chebyshev ||
      (options_.smoother == AmgSmoother::automatic && recipe_.symmetric)) {
    std::ranges::copy(chebyshev_weights(sweeps), smoothing.weights.begin());
  } else {
    // Under a flow, aggregation's coarse levels have eigenvalues far from the real axis.
    smoothing.weights.fill(recipe_.symmetric || is_classical ? 1.4 : 1);
  }
  return smoothing;
}

bool RecipeSearch::is_quick() const { return probe(steps_to_judge).lowest_eigenvalue() >= 1.4 * good_enough; }

Lanczos RecipeSearch::probe(int steps, double lowest_in_start, Lanczos::Basis basis) const {
  Executor& executor = a_.executor();
  const Layout& layout = a_.layout();
  Buffer<double> start(executor, layout.size);
  fill_probe(a_, start.view(), lowest_in_start, 0);
  const auto apply = [&](Recorder& rec, View<const double> x, View<double> y) {
    if (a_.has_short_rows() || a_.share() != nullptr) {
      a_.record_apply(rec, x, y);
    } else {
      rec.run(x.size, MultiplyVector{a_.view().lanes_for(6), a_.view(), x.data, y.data});
    }
  };
  return {executor, {layout, apply, cycle_.apply, signs_.sign}, std::move(start), steps, basis};
}

Buffer<double> RecipeSearch::relaxed_mode() const {
  constexpr int pairs_of_sweeps = 12;
  const Layout& layout = a_.layout();
  const Buffer<double> roots(a_.executor(), layout.size);
  const Buffer<double> other(a_.executor(), layout.size);
  Buffer<double> mode(a_.executor(), layout.size);
  run_now(a_.executor(), [&](Recorder& rec) {
    const auto sweep = [&](const Buffer<double>& from, const Buffer<double>& to) {
      layout.read_neighbours(
          rec, RelaxMode{a_.sparse_rows(), roots.data(), signs_.sign, from.data(), to.data()}, from.data());
    };
    layout.run(rec, InvertDiagonalRoots{a_.view(), roots.data()});
    for (int n = 0; n < pairs_of_sweeps; ++n) {
      sweep(n == 0 ? roots : mode, other);
      sweep(other, mode);
    }
  });
  return mode;
}

NearNullSpace RecipeSearch::as_mode(Buffer<double> vector) const {
  // P holds these values in FP32, so they are brought near 1.
  const double largest = a_.layout().measure(a_.executor(), MeasureMode{{}, a_.view(), vector.data()}).value();
  const double typical = std::sqrt(std::sqrt(traits_.smallest_diagonal) * std::sqrt(traits_.largest_diagonal));
  run_now(a_.executor(), [&](Recorder& rec) {
    a_.layout().run(rec, Combine{1 / power_of_two_near(largest / typical), vector.view(), 0, vector.view()});
  });
  return {.values = std::move(vector), .has_values = true, .is_mode = true};
}

}  // namespace graphsolve
